#include "md/tools/report/thermo_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/digits.hpp"
#include "md/tools/report/statistics.hpp"

namespace quadrel::md {
namespace {

struct Quantity {
    std::string name;  ///< with its unit
    std::span<const double> values;
};

struct Rows {
    std::size_t first = 0;
    std::size_t count = 0;

    [[nodiscard]] std::span<const double> of(std::span<const double> column) const {
        return column.subspan(first, count);
    }
};

/// The row at a stage's first step belongs to the stage before, which may have ended in a minimisation.
Rows rows_in(const RunRecord::ScheduledStage& period, std::span<const double> steps) {
    const auto first = period.first_step == 0 ? steps.begin() : std::ranges::upper_bound(steps, period.first_step);
    const auto end = std::ranges::upper_bound(first, steps.end(), period.last_step);
    return {static_cast<std::size_t>(first - steps.begin()), static_cast<std::size_t>(end - first)};
}

/// With the digits that the error leaves meaningful.
std::string with_error(const Estimate& estimate) {
    const auto [mean, error, is_settled] = estimate;
    if (!(error > 0) || !std::isfinite(error)) return rounded(mean, 6);
    const double places = std::floor(std::log10(std::abs(mean))) - std::floor(std::log10(error));
    const int digits = static_cast<int>(std::clamp(places + 2, 1.0, 15.0));
    return fmt::format("{} ± {}{}", rounded(mean, digits), rounded(error, 2), is_settled ? "" : " *");
}

class ThermoSections {
public:
    ThermoSections(Page& page, const RunRecord& record, const Columns& thermo)
        : page_(page), record_(record), thermo_(thermo), steps_(thermo.rising("step")), times_(thermo.rising("time")) {
        quantities_ = {{record.with_unit("Potential energy", "kJ/mol"), thermo["potential"]},
                       {record.with_unit("Total energy", "kJ/mol"), thermo["total"]},
                       {record.with_unit("Temperature", "K"), thermo["temperature"]}};
        const std::span<const double> volumes = thermo["volume"];
        if (!(std::ranges::min(volumes) > 0)) return;
        quantities_.push_back({record.with_unit("Pressure", "bar"), thermo["pressure"]});
        for (const double volume : volumes) densities_.push_back(record.units.density * record.mass / volume);
        if (record.mass > 0)
            quantities_.push_back(
                {record.with_unit("Density", record.dimensions == 3 ? "g/cm³" : "g/cm³ × nm"), densities_});
    }

    void add_history() const {
        std::vector<double> ends;
        for (const RunRecord::ScheduledStage& period : record_.periods) ends.push_back(period.end_time);
        ends.resize(std::max<std::size_t>(ends.size(), 1) - 1);
        std::vector<Graph> graphs;
        for (const auto& [name, values] : quantities_)
            graphs.push_back({time_name(), name, times_, {{"", values}}, ends});
        page_.add_heading("Over time");
        if (!ends.empty()) page_.add_text("Dashed lines part the stages.");
        page_.add_graphs(graphs);
    }

    void add_means() const {
        Page::Cells cells{{""}, {"Rows"}};
        for (const Quantity& quantity : quantities_) cells.push_back({quantity.name});
        for (const RunRecord::ScheduledStage& period : record_.periods) {
            const Rows all = rows_in(period, steps_);
            const Rows kept{all.first + all.count / 5, all.count - all.count / 5};
            if (kept.count < 2) continue;
            cells[0].push_back(fmt::format("Stage {}", period.number));
            cells[1].push_back(with_commas(static_cast<std::int64_t>(kept.count)));
            for (std::size_t i = 0; i < quantities_.size(); ++i)
                cells[2 + i].push_back(with_error(block_average(kept.of(quantities_[i].values))));
        }
        page_.add_heading("Means");
        if (cells[0].size() == 1) return page_.add_text("No stage has two rows; a smaller thermo_every gives more.");
        page_.add_text(
            "The first fifth of each stage is left out. ± is one standard error, from the means of blocks. "
            "With a *, the stage has too few rows for its correlations, or is still changing, and the error may be "
            "larger.");
        page_.add_table("", cells);
    }

    void add_drift() const {
        page_.add_heading("Energy drift");
        bool has_any = false;
        for (const RunRecord::ScheduledStage& period : record_.periods) {
            const Rows rows = rows_in(period, steps_);
            if (!period.conserves_energy || rows.count < 2 || rows.of(times_).front() == rows.of(times_).back())
                continue;
            add_drift_of(period, rows);
            has_any = true;
        }
        if (has_any && record_.has_bare_cutoff) {
            page_.add_text(
                "The cutoff has no shift or switch, so the total also jumps whenever a pair crosses it. Those jumps "
                "are part of the slope, but are no error of the motion.");
        }
        if (!has_any)
            page_.add_text(
                "Not measured: that takes a stage with no thermostat and no inelastic collisions, and two rows of it.");
    }

private:
    [[nodiscard]] std::string time_name() const { return record_.with_unit("Time", "ps"); }

    void add_drift_of(const RunRecord::ScheduledStage& period, Rows rows) const {
        const std::span<const double> totals = rows.of(thermo_["total"]);
        const double slope = fitted_slope(rows.of(times_), totals);
        const bool is_md = record_.units == md_units;
        std::string text = fmt::format("In stage {}, a line through the total energy has a slope of {} {}",
                                       period.number, rounded(slope, 3), is_md ? "kJ/mol per ps" : "per unit of time");
        const double temperature = block_average(rows.of(thermo_["temperature"])).mean;
        if (const double scale = record_.units.boltzmann * temperature * record_.degrees_of_freedom; scale > 0) {
            text += fmt::format(": {} {} for each degree of freedom", rounded(slope / scale * (is_md ? 1000 : 1), 2),
                                is_md ? "kT/ns" : "kT");
        }
        page_.add_text(text + '.');

        std::vector<double> changes;
        for (const double total : totals) changes.push_back(total - totals.front());
        page_.add_graphs({{time_name(),
                           record_.with_unit("Change of the total energy", "kJ/mol"),
                           rows.of(times_),
                           {{"", changes}}}});
    }

    Page& page_;
    const RunRecord& record_;
    const Columns& thermo_;
    std::span<const double> steps_;
    std::span<const double> times_;
    std::vector<double> densities_;
    std::vector<Quantity> quantities_;
};

}  // namespace

void add_thermo_sections(Page& page, const RunRecord& record, const Columns& thermo) {
    const ThermoSections sections(page, record, thermo);
    sections.add_history();
    sections.add_means();
    sections.add_drift();
}

}  // namespace quadrel::md

#include "md/tools/report/thermo_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/digits.hpp"
#include "md/tools/report/statistics.hpp"

namespace quadrel::md {
namespace {

class ThermoSections {
public:
    ThermoSections(Page& page, const RunRecord& record, const RunSeries& series)
        : page_(page), record_(record), series_(series), quantities_(quantities_of(record, series)) {}

    void add_history() const {
        std::vector<double> ends;
        for (const RunRecord::ScheduledStage& period : record_.periods) {
            if (period.has_steps()) ends.push_back(period.end_time);
        }
        ends.resize(std::max<std::size_t>(ends.size(), 1) - 1);
        std::vector<Graph> graphs;
        for (const auto& [title, series] : quantities_)
            graphs.push_back({time_name(), title, series.times, {{"", series.values}}, ends});
        page_.add_heading("Over time");
        if (!ends.empty()) page_.add_text("Dashed lines part the stages.");
        page_.add_graphs(graphs);
    }

    void add_means() const {
        Page::Cells cells{{""}, {"Rows"}};
        for (const Quantity& quantity : quantities_) cells.push_back({quantity.title});
        for (const RunRecord::ScheduledStage& period : record_.periods) {
            const std::size_t rows = quantities_.front().series.settled_in(period).size();
            if (rows < 2) continue;
            cells[0].push_back("Stage " + period.name);
            cells[1].push_back(with_commas(static_cast<std::int64_t>(rows)));
            for (std::size_t i = 0; i < quantities_.size(); ++i) {
                const std::span<const double> values = quantities_[i].series.settled_in(period);
                cells[2 + i].push_back(values.size() < 2 ? "" : with_error(block_average(values)));
            }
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
            const TimeSeries totals = series_.find("total")->within(period);
            if (!period.conserves_energy || totals.times.size() < 2 || totals.times.front() == totals.times.back())
                continue;
            add_drift_of(period, totals.times, totals.values);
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

    void add_drift_of(const RunRecord::ScheduledStage& period, std::span<const double> times,
                      std::span<const double> totals) const {
        const double slope = fitted_slope(times, totals);
        const bool is_md = record_.units == md_units;
        std::string text = fmt::format("In stage {}, a line through the total energy has a slope of {} {}", period.name,
                                       rounded(slope, 3), is_md ? "kJ/mol per ps" : "per unit of time");
        const double temperature = block_average(series_.find("temperature")->within(period).values).mean;
        if (const double scale = record_.units.boltzmann * temperature * record_.degrees_of_freedom; scale > 0) {
            text += fmt::format(": {} {} for each degree of freedom", rounded(slope / scale * (is_md ? 1000 : 1), 2),
                                is_md ? "kT/ns" : "kT");
        }
        page_.add_text(text + '.');

        std::vector<double> changes;
        for (const double total : totals) changes.push_back(total - totals.front());
        page_.add_graphs(
            {{time_name(), record_.with_unit("Change of the total energy", "kJ/mol"), times, {{"", changes}}}});
    }

    Page& page_;
    const RunRecord& record_;
    const RunSeries& series_;
    std::vector<Quantity> quantities_;
};

}  // namespace

std::string with_error(const Estimate& estimate) {
    const auto [mean, error, is_settled] = estimate;
    if (!(error > 0) || !std::isfinite(error)) return rounded(mean, 6);
    const double places = std::floor(std::log10(std::abs(mean))) - std::floor(std::log10(error));
    const int digits = static_cast<int>(std::clamp(places + 2, 1.0, 15.0));
    return fmt::format("{} ± {}{}", rounded(mean, digits), rounded(error, 2), is_settled ? "" : " *");
}

std::vector<Quantity> quantities_of(const RunRecord& record, const RunSeries& series) {
    std::vector<Quantity> quantities;
    const auto show = [&](const char* column, const char* title, const char* unit) {
        if (const TimeSeries* found = series.find(column))
            quantities.push_back({record.with_unit(title, unit), *found});
    };
    show("potential", "Potential energy", "kJ/mol");
    show("total", "Total energy", "kJ/mol");
    show("temperature", "Temperature", "K");
    if (std::ranges::min(series.find("volume")->values) > 0) show("pressure", "Pressure", "bar");
    show("density", "Mass density", record.dimensions == 3 ? "g/cm³" : "g/cm³ × nm");
    show("packing", "Packing fraction", "");
    show("rotational", "Rotational energy", "kJ/mol");
    show("restraint", "Restraint energy", "kJ/mol");
    show("area_per_lipid", "Area per lipid", "nm²");
    show("rmsd", "RMSD", "nm");
    show("gyration", "Radius of gyration", "nm");
    return quantities;
}

void add_thermo_sections(Page& page, const RunRecord& record, const RunSeries& series) {
    const ThermoSections sections(page, record, series);
    sections.add_history();
    sections.add_means();
    sections.add_drift();
}

}  // namespace quadrel::md

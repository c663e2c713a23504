#include "md/tools/report/time_series.hpp"

#include <algorithm>

#include "base/result_names.hpp"
#include "md/input/selection/residue_kinds.hpp"

namespace quadrel::md {

TimeSeries TimeSeries::within(const RunRecord::ScheduledStage& stage) const {
    if (!stage.has_steps()) return {name, {}, {}, {}};
    const auto first = stage.first_step == 0 ? steps.begin() : std::ranges::upper_bound(steps, stage.first_step);
    const auto end = std::ranges::upper_bound(first, steps.end(), stage.last_step);
    const auto part = [&](std::span<const double> column) {
        return column.subspan(first - steps.begin(), end - first);
    };
    return {name, part(steps), part(times), part(values)};
}

std::span<const double> TimeSeries::settled_in(const RunRecord::ScheduledStage& stage) const {
    const std::span<const double> all = within(stage).values;
    return all.subspan(all.size() / 5);
}

RunSeries::RunSeries(const RunRecord& record) : thermo_(read_rows(record.folder / results::thermo)) {
    if (thermo_) add_columns(*thermo_);
    if (record.analyses.contains("rmsd") && (rmsd_ = read_rows(record.folder / results::rmsd))) add_columns(*rmsd_);
    if (record.analyses.contains("gyration") && (gyration_ = read_rows(record.folder / results::gyration)))
        add_columns(*gyration_);
    if (!thermo_) return;

    for (const char* name : {"potential", "total", "temperature", "pressure"}) thermo_->require(name);
    const std::span<const double> volumes = (*thermo_)["volume"];
    if (!(std::ranges::min(volumes) > 0)) return;
    const auto derive = [&](const char* name, const std::vector<double>& values) {
        all_.push_back({name, (*thermo_)["step"], (*thermo_)["time"], values});
    };
    if (record.mass > 0 && !thermo_->has("density")) {
        for (const double volume : volumes) densities_.push_back(record.units.density * record.mass / volume);
        derive("density", densities_);
    }

    if (record.lipids >= fewest_lipids_of_a_membrane && thermo_->has("box_z")) {
        const std::span<const double> heights = (*thermo_)["box_z"];
        for (std::size_t row = 0; row < volumes.size(); ++row)
            areas_.push_back(volumes[row] / heights[row] / (record.lipids / 2));
        derive("area_per_lipid", areas_);
    }
}

void RunSeries::add_columns(const Columns& columns) {
    const std::span<const double> steps = columns.rising("step");
    const std::span<const double> times = columns.rising("time");
    for (const std::string& name : columns.names()) {
        if (name != "step" && name != "time") all_.push_back({name, steps, times, columns[name]});
    }
}

const TimeSeries* RunSeries::find(std::string_view name) const {
    const auto found = std::ranges::find(all_, name, &TimeSeries::name);
    return found != all_.end() ? &*found : nullptr;
}

}  // namespace quadrel::md

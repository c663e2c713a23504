#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "md/io/tables/columns.hpp"
#include "md/tools/report/run_record.hpp"
#include "md/tools/report/statistics.hpp"

namespace quadrel::md {

/// One quantity over the course of a run.
struct TimeSeries {
    std::string name;  ///< that of its column
    std::span<const double> steps;
    std::span<const double> times;
    std::span<const double> values;

    /// The rows of one stage. The row at a stage's first step belongs to the stage before, which may have ended in a
    /// minimisation.
    [[nodiscard]] TimeSeries within(const RunRecord::ScheduledStage& stage) const;

    /// The values that a stage's mean is taken of: all but the first fifth, in which the system may still settle.
    [[nodiscard]] std::span<const double> settled_in(const RunRecord::ScheduledStage& stage) const;
};

/// The columns of a run's thermo.csv, rmsd.csv and gyration.csv, and those that follow from them: "density", and
/// "area_per_lipid" for a bilayer in the xy plane under a barostat.
class RunSeries {
public:
    /// Throws InputError if a file is damaged.
    explicit RunSeries(const RunRecord& record);
    RunSeries(const RunSeries&) = delete;
    RunSeries& operator=(const RunSeries&) = delete;

    [[nodiscard]] const std::vector<TimeSeries>& all() const { return all_; }

    /// Null if the run has no row of it.
    [[nodiscard]] const TimeSeries* find(std::string_view name) const;

private:
    void add_columns(const Columns& columns);

    std::optional<Columns> thermo_;
    std::optional<Columns> rmsd_;
    std::optional<Columns> gyration_;
    std::vector<double> densities_;
    std::vector<double> areas_;
    std::vector<TimeSeries> all_;
};

}  // namespace quadrel::md

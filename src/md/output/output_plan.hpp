// Which files a run writes, and at which steps.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "md/output/records.hpp"
#include "md/protocol/schedule.hpp"

namespace quadrel::md {

/// The steps of one stage at which something is written: the multiples of `every` after `first_step`, up to and with
/// `end_step`. The multiples count from the start of the run, so they do not depend on where a stage begins.
struct OutputSpan {
    std::int64_t first_step = 0;
    std::int64_t end_step = never;
    std::int64_t every = 0;
    double dt = 0;
};

/// The first of those steps after `step`, or `never`. The spans are in order.
std::int64_t next_output_step(const std::vector<OutputSpan>& spans, std::int64_t step);

/// See `brought_forward`.
void bring_forward(std::vector<OutputSpan>& spans, std::int64_t step, std::int64_t saved);

/// The rows of thermo.csv. Stages in a row that have the same interval share a span.
std::vector<OutputSpan> plan_rows(const RunSpec& spec);

/// One trajectory file.
struct TrajectoryPlan {
    std::string stem;  ///< "trajectory", or for a stage with its own `output`, "trajectory-" and the stage's name
    const OutputRequest* request = nullptr;
    std::vector<OutputSpan> spans{};
    bool has_step_zero = false;

    [[nodiscard]] std::string name() const { return stem + '.' + name_of(request->trajectory_format); }

    /// DCD and XTC hold nothing but positions, so a PSF and a PDB file of the same stem go with them.
    [[nodiscard]] bool needs_topology() const;

    /// Whether the same time passes from each frame to the next.
    [[nodiscard]] bool is_evenly_spaced() const;
};

/// The trajectories that are not complete by `records`. They point into `spec`.
std::vector<TrajectoryPlan> plan_trajectories(const RunSpec& spec, const Records& records);

/// Whether a run that resumes at `step` may add to this trajectory, or has to cut it back.
bool may_grow(const TrajectoryPlan& plan, std::int64_t step);

/// The name of the last state in another program's format; empty if none is wanted.
std::string final_name(FinalFormat format);

/// The optional results (see base/result_names.hpp) of a run that goes on from `records`.
std::set<std::string> optional_results(const RunSpec& spec, const Records& records = {});

}  // namespace quadrel::md

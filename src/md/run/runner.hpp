#pragma once

#include "base/stopwatch.hpp"
#include "md/run/platform.hpp"
#include "md/run/restart_policy.hpp"
#include "quadrel/run.hpp"

namespace quadrel::md {

/// All that the runner needs of a run whose input and results folder have been accepted. `since_call` is the clock for
/// the time limit.
struct Job {
    RunSpec& spec;
    const RunIdentity& identity;
    const Platform& platform;
    ResultsFolder& folder;
    const Options& options;
    const RunOptions& run_options;
    const Stopwatch& since_call;
};

/// The record of a leg that starts at `step`.
RunLeg new_leg(const RunSpec& spec, const Platform& platform, std::int64_t step);

/// The run loop. Takes one leg of a run from its start, or from a checkpoint, to its end, a stop or a failure, and
/// writes the results on the way.
RunResult run_stages(const Job& job, std::optional<Resumption> resumption);

}  // namespace quadrel::md

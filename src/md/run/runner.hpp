#pragma once

#include "base/stopwatch.hpp"
#include "md/run/platform.hpp"
#include "md/run/restart_policy.hpp"
#include "quadrel/run.hpp"

namespace quadrel::md {

/// A run that has been accepted.
struct Job {
    RunSpec& spec;
    const RunIdentity& identity;
    const Platform& platform;
    ResultsFolder& folder;
    const Options& options;
    const RunOptions& run_options;
    const Stopwatch& since_call;
};

/// Takes a run from its start, or from a checkpoint, to its end, a stop or a failure.
RunResult run_stages(const Job& job, std::optional<Resumption> resumption);

}  // namespace quadrel::md

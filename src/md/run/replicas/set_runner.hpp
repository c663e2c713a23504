#pragma once

#include "md/run/runner.hpp"

namespace quadrel::md {

/// What the first rank has of a run with [replicas]. `first` is the first replica, and `folder` that of the set.
struct SetJob {
    const Input& input;
    const RunSpec& first;
    ResultsFolder& folder;
    const RestartPolicy& restart_policy;
    const Options& options;
    const RunOptions& run_options;
    std::function<Ending()> asked_ending;  ///< as in a Job
};

/// The run loop of a set of replicas. It deals them out to the ranks, and takes them through their stages in step, each
/// with a Runner and a results folder of its own. Throws RunError if any has failed: with exchange at once, and
/// otherwise when the others have ended.
RunResult run_replicas(const SetJob& job);

/// The part of any other rank in that.
void run_share_of_replicas();

}  // namespace quadrel::md

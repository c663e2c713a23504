#pragma once

#include "base/stopwatch.hpp"
#include "md/output/history.hpp"
#include "md/output/reporters.hpp"
#include "md/run/platform.hpp"

namespace quadrel::md {

/// The results folder of a `Simulation`: what a run would write from the present step on, but for checkpoints. Its
/// caller may change the state at any time, so no run could repeat it, and none can resume from the folder.
class Recording {
public:
    /// `spec` and `stepper` must outlive this, and the stepper must have begun. Throws InputError, and changes nothing,
    /// if the folder holds results and is not to be overwritten.
    Recording(const std::filesystem::path& folder, bool overwrite, const RunSpec& spec, const Platform& platform,
              Stepper& stepper, const Log& log);

    Reporters& reporters() { return *reporters_; }

    /// Writes the last state and the summary, and closes the files.
    void finish();

private:
    ResultsFolder folder_;
    const RunSpec& spec_;
    Stepper& stepper_;
    History history_;
    Stopwatch clock_;
    std::optional<Reporters> reporters_;
};

}  // namespace quadrel::md

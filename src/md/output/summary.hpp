// The JSON records of a run: progress.json while it is under way, and summary.json once it has finished.
#pragma once

#include <optional>
#include <string>

#include "md/input/run_spec.hpp"
#include "md/output/history.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// The speed at which `time` was simulated in `seconds`. None in reduced units, or if no time has passed.
std::optional<double> ns_per_day(const Units& units, double time, double seconds);

/// The text of summary.json, for a run that has finished. The steps of its last leg took `seconds`.
std::string summarize(const RunSpec& spec, Stepper& stepper, const History& history, double seconds);

/// The text of progress.json. `state` is "running", "stopped" or "failed". It asks nothing of the device.
std::string summarize_progress(const RunSpec& spec, const Stepper& stepper, const History& history, double seconds,
                               std::string_view state);

/// What an earlier leg has left in summary.json or progress.json.
struct EarlierRun {
    History history;
    double seconds = 0;  ///< the wall-clock time of that leg's steps
};

/// None if `text` is not that of a summary.json or a progress.json.
std::optional<EarlierRun> read_summary(const std::string& text);

/// What stands in for the summary when a run has stopped before its end.
std::string summarize_stop(const Stepper& stepper);

}  // namespace quadrel::md

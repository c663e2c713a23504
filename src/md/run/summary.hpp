#pragma once

#include <optional>
#include <string>

#include "md/input/run_spec.hpp"
#include "md/run/platform.hpp"

namespace quadrel::md {

/// The speed at which `time` was simulated in `seconds`. None in reduced units, or if no time has passed.
std::optional<double> ns_per_day(const Units& units, double time, double seconds);

/// What one call of `run` has done.
struct Leg {
    std::int64_t steps = 0;
    double time = 0;
    double seconds = 0;  ///< in the step loop
    std::vector<std::string> warnings{};
};

Leg leg_since(std::int64_t first_step, const Stepper& stepper, double seconds);

/// The text of summary.json, for a run that has finished.
std::string summarize(const RunSpec& spec, const Platform& platform, Stepper& stepper, const Leg& leg);

/// The text of progress.json. `state` is "running", "stopped" or "failed". It asks nothing of the device.
std::string summarize_progress(const RunSpec& spec, const Platform& platform, const Stepper& stepper, const Leg& leg,
                               std::string_view state);

/// What stands in for the summary when a run has stopped before its end.
std::string summarize_stop(const Stepper& stepper);

}  // namespace quadrel::md

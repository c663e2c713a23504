// The checks before the first step that need a device. What they find is reported with the faults and the notes of the
// input, in one InputError.
#pragma once

#include "md/input/checks/faulty_input.hpp"
#include "md/run/platform.hpp"

namespace quadrel::md {

/// Throws if the host has no room for the run.
void check_host_memory(const RunSpec& spec, const Platform& platform);

/// As `Platform::start`, but throws if the device has no room, or if a new run sets out from a clash.
/// With a minimisation to come first, clashes are no fault, and the stepper has yet to begin.
Stepper start_checked(const RunSpec& spec, const Platform& platform, const Options& options, bool is_new);

/// Throws the faults of an input again, with all that the checks above can add.
[[noreturn]] void report_all(const FaultyInput::Findings& findings, Options options);

/// Warns of a last stage that ends before its thermostat or its barostat has acted.
void warn_of_idle_baths(const Schedule& schedule, const Log& log);

}  // namespace quadrel::md

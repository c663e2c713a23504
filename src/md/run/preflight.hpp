// The checks before the first step that depend on the device: memory, and clashes between atoms. What they find is
// reported together with the faults and the notes of the input, in one InputError.
#pragma once

#include "md/input/checks/faulty_input.hpp"
#include "md/run/platform.hpp"

namespace quadrel::md {

/// About how much of the host's memory a run takes.
double host_bytes_for_run(const System& system, const Platform& platform);

/// Throws InputError if the host has too little memory for the run.
void check_host_memory(const RunSpec& spec, const Platform& platform);

/// Logs the device and the notes, and puts the system on the device. Throws InputError if the device has too little
/// memory, or if a new run (`is_new`) starts from a clash. If a minimisation comes first, clashes are no fault, and the
/// stepper is returned before it has begun.
Stepper start_checked(const RunSpec& spec, const Platform& platform, const Options& options, bool is_new);

/// Throws InputError with the faults of an input and all that the checks of memory and clashes can add, so that the
/// user sees every fault at once.
[[noreturn]] void report_all(const FaultyInput::Findings& findings, Options options);

/// Warns of a last stage that ends before its thermostat has acted.
void warn_of_idle_thermostat(const Schedule& schedule, const Log& log);

}  // namespace quadrel::md

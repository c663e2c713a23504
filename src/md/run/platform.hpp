#pragma once

#include "device/choice.hpp"
#include "md/input/run_spec.hpp"
#include "md/protocol/stepper.hpp"
#include "quadrel/options.hpp"

namespace quadrel::md {

/// The log in `options`, or a silent one if there is none.
Log log_of(const Options& options);

/// The caller's options, with what they leave open as the run file has it.
Options options_for(const RunSpec& spec, const Options& options);

void tell_notes(const RunSpec& spec, const Options& options);

/// What a run is computed on: the device, the precision and the threads, from the caller's options and the run file. It
/// falls back to double precision where fp32 does not suit the system, and makes the engine and its `Stepper`.
class Platform : public device::Choice {
public:
    /// Opens what `options` ask for, or else what the run file does. Throws InputError if that cannot be used.
    Platform(const RunSpec& spec, const Options& options);

    [[nodiscard]] Precision precision() const { return is_double() ? Precision::fp64 : Precision::mixed; }

    /// Calls `work`, which takes many steps, within `device::with_threads_kept`, so that the CPU's threads give way to
    /// other programs while they wait between launches.
    void keeping_threads(const std::function<void()>& work) const;

    /// Logs the device, the precision and the seed.
    void introduce(const RunSpec& spec, const Options& options) const;

    /// Puts the system on the device. `spec` must outlive the result.
    [[nodiscard]] Stepper load(const RunSpec& spec, const Options& options) const;

    /// Logs the run file's notes, and then calls `introduce` and `load`.
    [[nodiscard]] Stepper start(const RunSpec& spec, const Options& options) const;
};

}  // namespace quadrel::md

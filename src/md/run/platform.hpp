#pragma once

#include "device/choice.hpp"
#include "md/input/run_spec.hpp"
#include "md/protocol/stepper.hpp"
#include "quadrel/options.hpp"

namespace quadrel::md {

Log log_of(const Options& options);

void tell_notes(const RunSpec& spec, const Options& options);

/// What a run is computed on.
class Platform : public device::Choice {
public:
    /// Opens what `options` ask for, or else what the run file does. Throws InputError if that cannot be used.
    Platform(const RunSpec& spec, const Options& options);

    [[nodiscard]] Precision precision() const { return is_double() ? Precision::fp64 : Precision::mixed; }

    /// Calls `work`, which takes many steps, so that the CPU's threads give way to other programs while they wait.
    void keeping_threads(const std::function<void()>& work) const;

    /// Logs the device, the precision and the seed.
    void introduce(const RunSpec& spec, const Options& options) const;

    /// Puts the system on the device. `spec` must outlive the result.
    [[nodiscard]] Stepper load(const RunSpec& spec, const Options& options) const;

    /// Logs the run file's notes, and does both of the above.
    [[nodiscard]] Stepper start(const RunSpec& spec, const Options& options) const;
};

}  // namespace quadrel::md

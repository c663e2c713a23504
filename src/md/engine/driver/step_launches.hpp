#pragma once

#include <cstdint>

#include "md/engine/driver/layout.hpp"

namespace quadrel::md {

/// Puts together the launches of a step attempt, a measurement and a scaling of the box, from those of the pair method,
/// the modules and the updaters. On several ranks they have host callbacks, and hold only for the present step.
class StepLaunches {
public:
    StepLaunches(EngineParts& parts, const Layout& layout) : parts_(parts), layout_(layout) {}

    /// Takes a step if the clock allows it. On several ranks, the pair forces of the inner tiles, which need no ghosts,
    /// are computed while the ghosts' positions are on their way.
    [[nodiscard]] device::Launch attempt(std::uint32_t parity) const;

    /// Finds the forces and fills `EngineParts::totals`. The lists must be valid. `takes_any_force` adds a host
    /// callback, for forces so large that a step would blow up; see `PairMethod::add_large_forces`.
    [[nodiscard]] device::Launch measurement(bool takes_any_force) const;

    /// Carries out the scaling of the box that has been asked for, if any. The ghosts must be up to date, and the
    /// velocities synchronised or just measured.
    [[nodiscard]] device::Launch scaling() const;

    /// Measures, runs the updaters that need a measurement, and scales the box as they ask. If they may do so, it
    /// may also take the step, and a rebuild must follow.
    [[nodiscard]] device::Launch measured_update() const;

    /// Copies the positions to the ghosts; nothing on one rank.
    [[nodiscard]] device::Launch refresh_ghosts(device::Launch meanwhile = {}) const;

private:
    /// See `Updater::after_scaling`.
    [[nodiscard]] device::Launch step_from_measurement() const;

    EngineParts& parts_;
    const Layout& layout_;
};

}  // namespace quadrel::md

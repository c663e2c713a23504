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
    ///
    /// `after_forces` is for an attempt that `finds_forces_first`, and runs before any atom moves.
    [[nodiscard]] device::Launch attempt(std::uint32_t parity, const device::Launch& after_forces = {}) const;

    /// On several ranks: whether an attempt finds all forces before it changes the state, so that it can still be
    /// called off then.
    [[nodiscard]] bool finds_forces_first() const {
        return parts_.domain && parts_.may_repeat_forces && (!parts_.is_fused || is_unfused());
    }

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
    /// Whether the integrator, which on one rank would be fused into the pair kernel, has to wait for the ghosts'
    /// forces.
    [[nodiscard]] bool is_unfused() const { return parts_.is_fused && layout_.pairs().acts_on_ghosts(); }

    /// The launches that open the forces on several ranks, while `meanwhile` runs: the ghosts get their positions, and
    /// lose their forces.
    [[nodiscard]] device::Launch prepare_ghosts(device::Launch meanwhile = {}) const;

    /// See `Updater::after_scaling`.
    [[nodiscard]] device::Launch step_from_measurement() const;

    EngineParts& parts_;
    const Layout& layout_;
};

}  // namespace quadrel::md

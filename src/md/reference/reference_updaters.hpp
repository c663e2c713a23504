#pragma once

#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/physics/integrate/velocity_updates.hpp"

namespace quadrel::md {

/// The updaters of the reference engine: the removal of centre-of-mass motion, velocity rescaling and the barostat, one
/// after another on the host. The first two act before a step's closing kick, and the barostat before its opening one.
class ReferenceUpdaters {
public:
    explicit ReferenceUpdaters(const System& system);

    void set_dynamics(const Dynamics& dynamics);

    /// Applies what falls on `state.step` to the half-step velocities.
    void update_velocities(const System& system, State& state) const;

    /// Makes the barostat's trial, if one falls on the engine's step, through `Engine::measure` and
    /// `Engine::scale_box`. Returns false, and changes nothing, if the box would no longer hold the cutoff.
    [[nodiscard]] bool update_box(Engine& engine);

    [[nodiscard]] ModuleStates states() const;
    void restore(const ModuleStates& states) { tuning_ = saved_tuning(barostat_, states); }

private:
    Units units_;
    MomentumBalance balance_;
    kernels::VelocityUpdateParams velocities_{};
    kernels::BarostatParams barostat_;
    kernels::BarostatTuning tuning_;
};

}  // namespace quadrel::md

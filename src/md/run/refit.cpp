#include "md/run/refit.hpp"

#include <fmt/core.h>

namespace quadrel::md {

void refit_checkpoint(Checkpoint& checkpoint, const System& system, const Log& log) {
    Snapshot& engine = checkpoint.stepper.engine;
    if (engine.state.velocities.size() != system.size()) return;  // a damaged file, which `check_fit` reports

    if (!system.has_collisions() && engine.fields.contains(collision_age_field)) {
        ResultsFolder::refuse(
            "the spheres had hard cores when this run began, and under a LAMMPS pair style they have them only on "
            "request; add an empty [collisions] table to the run file to go on with cores");
    }

    const std::vector<bool> is_site = system.topology.site_flags(system.size());
    std::size_t stopped = 0;
    for (std::size_t id = 0; id < system.size(); ++id) {
        Vec3& velocity = engine.state.velocities[id];
        if (system.masses[id] > 0 || is_site[id] || !(norm(velocity) > 0)) continue;
        velocity = {};
        ++stopped;
    }
    if (stopped == 0) return;
    engine.exact_restart.reset();  // the exact-restart state has its own copy of the velocities
    log(fmt::format("warning: {} atoms that the input holds still have moved up to step {}; from here they stay",
                    stopped, checkpoint.step()));
}

}  // namespace quadrel::md

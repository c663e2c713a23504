#include "md/run/refit.hpp"

#include <fmt/core.h>

namespace quadrel::md {
namespace {

/// Sets the velocities of the frozen atoms among `ids` to zero, and returns how many of them were moving.
std::size_t stop_frozen(const std::vector<bool>& is_frozen, IdRange ids, Vec3* velocities) {
    std::size_t stopped = 0;
    for (std::size_t k = 0; k < ids.size(); ++k) {
        if (!is_frozen[ids.first + k] || !(norm(velocities[k]) > 0)) continue;
        velocities[k] = {};
        ++stopped;
    }
    return stopped;
}

}  // namespace

void refit_checkpoint(Checkpoint& checkpoint, const System& system, const Log& log) {
    Snapshot& engine = checkpoint.stepper.engine.outline;
    PiecewiseArray& velocities = checkpoint.stepper.engine.arrays.at(velocities_array);
    if (velocities.atoms != system.size()) return;  // a damaged file, which `check_fit` reports

    if (!system.has_collisions() && engine.fields.contains(collision_age_field)) {
        ResultsFolder::refuse(
            "the spheres had hard cores when this run began, and under a LAMMPS pair style they have them only on "
            "request; add an empty [collisions] table to the run file to go on with cores");
    }

    if (system.frozen_count() == 0) return;
    const std::vector<bool> is_site = system.topology.site_flags(system.size());
    std::vector<bool> is_frozen(system.size());
    for (std::size_t id = 0; id < system.size(); ++id) is_frozen[id] = system.masses[id] == 0 && !is_site[id];
    std::size_t stopped = 0;
    for (const IdRange ids : pieces_of(system.size()))
        stopped += stop_frozen(is_frozen, ids, velocities.read<Vec3>(ids).data());
    if (stopped == 0) return;

    velocities.copy = [stored = velocities.copy, is_frozen](IdRange ids, void* into) {
        stored(ids, into);
        stop_frozen(is_frozen, ids, static_cast<Vec3*>(into));
    };
    engine.exact_restart.reset();  // the exact-restart state has its own copy of the velocities
    log(fmt::format("warning: {} atoms that the input holds still have moved up to step {}; from here they stay",
                    stopped, checkpoint.step()));
}

}  // namespace quadrel::md

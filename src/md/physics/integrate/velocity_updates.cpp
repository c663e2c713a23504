#include "md/physics/integrate/velocity_updates.hpp"

#include <cmath>
#include <numeric>

#include "md/physics/integrate/momentum.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {

kernels::VelocityUpdateParams velocity_updates_at_rest(const System& system) {
    kernels::VelocityUpdateParams params{};
    params.total_mass = std::reduce(system.masses.begin(), system.masses.end());

    // A projection is symmetric, so its rows are the projections of the axes.
    const Directions free = free_directions(system);
    for (int axis = 0; axis < 3; ++axis) {
        Vec3 unit{};
        unit[axis] = 1;
        params.to_free_directions[axis] = free.part_of(unit);
    }

    // Rescaling never stands beside a Langevin bath, so only the system can keep the momentum from being fixed.
    params.degrees_of_freedom = degrees_of_freedom(system, system.conserves_momentum());
    return params;
}

kernels::VelocityUpdateParams with_dynamics(kernels::VelocityUpdateParams params, const Dynamics& dynamics,
                                            const Units& units) {
    const Updates& updates = dynamics.updates;
    params.removals = {updates.first_step, params.total_mass > 0 ? updates.remove_com_every : 0};
    params.rescalings = {updates.first_step, 0};
    params.seed = dynamics.seed;
    if (const std::optional<Rescaling>& bath = updates.rescaling; bath && params.total_mass > 0) {
        params.rescalings.every = bath->every;
        params.kt = units.boltzmann * bath->temperature;
        params.memory = std::exp(-static_cast<double>(bath->every) * dynamics.dt / bath->time);
    }
    return params;
}

}  // namespace quadrel::md

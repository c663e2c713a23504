#include "md/physics/integrate/velocity_updates.hpp"

#include <cmath>

#include "md/physics/integrate/ramp.hpp"

namespace quadrel::md {

kernels::VelocityUpdateParams velocity_update_params(const MomentumBalance& balance, const Dynamics& dynamics,
                                                     const Units& units) {
    kernels::VelocityUpdateParams params{};
    params.total_mass = balance.total_mass();

    // A projection is symmetric, so its rows are the projections of the axes.
    const Directions free = balance.free_directions(dynamics);
    for (int axis = 0; axis < 3; ++axis) {
        Vec3 unit{};
        unit[axis] = 1;
        params.to_free_directions[axis] = free.part_of(unit);
    }

    // Rescaling never stands beside a Langevin bath, so only the system can keep the momentum from being fixed.
    params.degrees_of_freedom = balance.degrees_of_freedom(dynamics, true);

    const Updates& updates = dynamics.updates;
    params.removals = {updates.first_step, params.total_mass > 0 ? updates.remove_com_every : 0};
    params.rescalings = {updates.first_step, 0};
    params.seed = dynamics.seed;
    if (const std::optional<Rescaling>& bath = updates.rescaling; bath && params.total_mass > 0) {
        params.rescalings.every = bath->every;
        params.kt =
            on_clock(bath->temperature, dynamics, [&](double temperature) { return units.boltzmann * temperature; });
        params.memory = std::exp(-static_cast<double>(bath->every) * dynamics.dt / bath->time);
    }
    return params;
}

}  // namespace quadrel::md

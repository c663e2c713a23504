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

    const Updates& updates = dynamics.updates;
    params.removals = {updates.first_step, params.total_mass > 0 ? updates.remove_com_every : 0};
    params.rescalings = {updates.first_step, 0};
    params.seed = dynamics.seed;
    params.axes = all_axes;
    if (const std::optional<Rescaling>& bath = updates.rescaling; bath && params.total_mass > 0) {
        params.rescalings.every = bath->every;
        params.thermostat_group = dynamics.thermostat_group;
        params.axes = bath->axes;
        params.degrees_of_freedom = balance.rescaled_freedoms(dynamics);
        params.kt =
            on_clock(bath->temperature, dynamics, [&](double temperature) { return units.boltzmann * temperature; });
        params.memory = std::exp(-static_cast<double>(bath->every) * dynamics.dt / bath->time);
    }
    return params;
}

}  // namespace quadrel::md

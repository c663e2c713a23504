#include "md/physics/integrate/integrator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "md/physics/integrate/ramp.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

kernels::IntegratorParams integrator_at_rest(const System& system) {
    const ExternalForces& around = system.external_forces;
    const double range = system.force_field.range();
    kernels::IntegratorParams integrator{};
    integrator.flat = system.dimensions == 2 ? 1 : 0;
    const bool has_fields = around.gravity != Vec3{} || around.electric_field != Vec3{};
    const bool has_soft_walls = !std::ranges::all_of(around.walls, &Wall::is_hard);
    integrator.has_external_forces = has_fields || has_soft_walls || !system.coasting_axes.empty() ? 1 : 0;
    integrator.keeps_forces = system.has_collisions() && system.has_forces() ? 1 : 0;

    // A move longer than `longest_jump` counts as a blow-up. Hard spheres with no pair force have no such limit, since
    // flight between collisions is exact at any length.
    const bool is_exact = system.has_collisions() && range == 0;
    const bool has_cutoff = range > 0 && std::isfinite(range);
    const double beyond_forces = has_cutoff ? 10 * range : 30 * std::max(atom_size(system), system.units.angstrom);
    const bool is_free = range == 0 && system.topology.empty();
    integrator.longest_jump =
        is_exact ? no_cutoff : std::min(system.box.narrowest_period(), is_free ? no_cutoff : beyond_forces);
    if (system.grains) integrator.longest_jump = std::ranges::max(system.grains->diameters);
    return integrator;
}

kernels::IntegratorParams with_dynamics(kernels::IntegratorParams integrator, const Dynamics& dynamics,
                                        const Units& units, bool has_collisions) {
    integrator.dt = dynamics.inertial_dt();
    integrator.seed = dynamics.seed;
    integrator.thermostat_group = dynamics.thermostat_group;
    integrator.scheme = dynamics.integrator == Integrator::euler ? kernels::SCHEME_EULER : kernels::SCHEME_VERLET;
    if (const auto& bath = dynamics.thermostat) {
        integrator.scheme = has_collisions ? kernels::SCHEME_OBAB : kernels::SCHEME_BAOAB;
        const double decay_exponent = dynamics.integrator == Integrator::brownian
                                          ? std::numeric_limits<double>::infinity()
                                          : bath->friction * dynamics.dt;
        integrator.velocity_decay = std::exp(-decay_exponent);
        integrator.noise_variance = on_clock(bath->temperature, dynamics, [&](double temperature) {
            return -units.boltzmann * temperature * std::expm1(-2 * decay_exponent);
        });
    }
    return integrator;
}

void report_blow_up(std::int64_t step, std::uint32_t id, double longest_jump) {
    const std::string too_far = std::isfinite(longest_jump) ? fmt::format(" or longer than {:.4g}", longest_jump) : "";
    throw BlowUp(
        fmt::format("the run blew up at step {}: the move of atom {} is not finite{}", step + 1, id + 1, too_far),
        ". Atoms overlap or are closer than their table reaches, or dt is too long", step, {id});
}

void report_jam(std::int64_t step, std::uint32_t id) {
    throw StateError(
        fmt::format("the spheres are jammed in step {}: atom {} and others collide without end while no time "
                    "passes. Spheres that touch all the way round the box, or from wall to wall, need a gap",
                    step + 1, id + 1));
}

void report_crowded_grain(std::int64_t step, std::uint32_t id, std::size_t capacity) {
    throw BlowUp(fmt::format("at step {} grain {} touches more than {} others", step, id + 1, capacity),
                 ". The grains overlap too deeply: they start inside each other, or are too soft for their load", step,
                 {id});
}

void report_infinite_force(std::int64_t step, std::uint32_t id) {
    throw BlowUp(fmt::format("at step {} the force on atom {} is not finite", step, id + 1),
                 ": it lies on another atom or in a wall, or is closer to another than their table reaches", step,
                 {id});
}

}  // namespace quadrel::md

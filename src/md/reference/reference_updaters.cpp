#include "md/reference/reference_updaters.hpp"

#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

kernels::BoxReading read_box(Engine& engine) {
    const Measurement sums = engine.measure();
    Vec3 virial;
    for (int axis = 0; axis < 3; ++axis)
        virial[axis] = sums.virial[axis][axis] + sums.constraint_group_virial[axis][axis];
    const Box& box = engine.box();
    return {virial, box.volume(), kernels::area_in_plane(box.vectors[0], box.vectors[1])};
}

}  // namespace

ReferenceUpdaters::ReferenceUpdaters(const System& system)
    : units_(system.units),
      balance_(system),
      barostat_(barostat_at_rest(system)),
      tuning_(saved_tuning(barostat_, {})) {}

void ReferenceUpdaters::set_dynamics(const Dynamics& dynamics) {
    velocities_ = velocity_update_params(balance_, dynamics, units_);
    barostat_ = with_dynamics(barostat_, dynamics, units_);
}

void ReferenceUpdaters::update_velocities(const System& system, State& state) const {
    if (kernels::next_velocity_update(velocities_, state.step - 1) != state.step) return;
    const auto axes_of = [&](std::size_t id) {
        return kernels::updated_axes(velocities_, system.thermostat_groups_of(id));
    };
    std::vector<Vec3> counted = state.velocities;
    for (std::size_t id = 0; id < system.size(); ++id) counted[id] = along(axes_of(id), counted[id]);
    const kernels::MotionSums sums{velocities_.total_mass * centre_velocity(system.masses, counted),
                                   kinetic_energy(system.masses, counted)};
    const kernels::VelocityMap map =
        kernels::velocity_map(velocities_, state.step, sums, kernels::rescaling_noise(velocities_, state.step));
    for (std::size_t id = 0; id < system.size(); ++id) {
        if (system.masses[id] > 0) state.velocities[id] = kernels::mapped(map, axes_of(id), state.velocities[id]);
    }
}

bool ReferenceUpdaters::update_box(Engine& engine) {
    if (kernels::next_trial(barostat_, tuning_, engine.step()) != engine.step()) return true;
    const kernels::VolumeTrial trial = kernels::propose_volume(barostat_, tuning_, engine.step(), read_box(engine));
    const Vec3 factors = kernels::factors_of(trial, 1);
    Mat3 vectors = engine.box().vectors;
    for (Vec3& vector : vectors) vector = {factors.x * vector.x, factors.y * vector.y, factors.z * vector.z};
    if (!kernels::holds_cutoff(barostat_, vectors[0], vectors[1], vectors[2])) return false;

    engine.scale_box(factors);
    const bool is_accepted = kernels::accepts_volume(barostat_, trial, read_box(engine));
    if (!is_accepted) engine.scale_box(kernels::factors_of(trial, -1));
    tuning_ = kernels::tuned(tuning_, trial, is_accepted);
    return true;
}

ModuleStates ReferenceUpdaters::states() const {
    ModuleStates states;
    save_tuning(tuning_, states);
    return states;
}

}  // namespace quadrel::md

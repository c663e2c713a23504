#include "md/reference/serial_collisions.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "md/physics/collision/excess.hpp"
#include "md/physics/external/external_forces.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {

using kernels::Moment;
using kernels::Sphere;

/// The longest chain of collisions that may cause one another at one instant. A longer chain is reported as a jam.
constexpr std::uint32_t deepest_chain = 20000;

constexpr auto is_earlier = [](const Moment& a, const Moment& b) { return kernels::is_before(a, b); };

SerialCollisions::SerialCollisions(const System& system)
    : system_(system),
      images_(system.box),
      external_(make_external_params(system.external_forces)),
      wells_(system),
      defers_(defers_impulses(system)) {
    if (!system.has_collisions()) return;
    laws_.features = collision_features(system);
    laws_.is_flat = system.dimensions == 2;
    laws_.restitution = system.restitution;
    laws_.surface = {system.roughness.friction, system.roughness.tangential_restitution};
    laws_.wells = {wells_.edges.data(), wells_.starts.data(), wells_.type_count};
    states_ = first_internal_states(system, 0, system.size());
    ages_.assign(system.size(), NO_TIME);
    excesses_ = excesses_of({}, system.masses);
}

void SerialCollisions::save(Snapshot& snapshot) const {
    snapshot.collisions = history_;
    snapshot.fields[collision_age_field] = AtomArray::of(ages_);
    if (system_.has_forces()) snapshot.fields[collision_excess_field] = AtomArray::of(rows_of(excesses_));
    if (has(laws_, kernels::WITH_INTERNAL_STATES)) save_internal_states(states_, snapshot.fields);
}

void SerialCollisions::restore(const Snapshot& snapshot) {
    history_ = snapshot.collisions;
    ages_ = records_of<double>(snapshot.fields, collision_age_field);
    excesses_ = excesses_of(records_of<ExcessRow>(snapshot.fields, collision_excess_field), system_.masses);
    if (has(laws_, kernels::WITH_INTERNAL_STATES)) states_ = saved_internal_states(snapshot.fields);
}

void SerialCollisions::add_to(Measurement& measurement, const State& state) const {
    measurement.collisions = history_.count;
    measurement.impulse_virial = history_.impulse_virial;
    if (!has(laws_, kernels::WITH_INTERNAL_STATES)) return;
    const std::vector<Sphere> spheres = spheres_of(state);
    for (const Sphere& own : spheres) {
        measurement.rotational +=
            kernels::energy_of_spin(own.state->spin, system_.inverse_mass(own.id), own.radius, laws_.is_flat);
        for (const Sphere& other : std::span(spheres).first(system_.wells.empty() ? 0 : own.id)) {
            const kernels::Well well = well_between(laws_.wells, own, other);
            const kernels::Approach approach = approach_of(own, other, shift_towards(own, other));
            measurement.other_energies[wells_term] += energy_on(well, level_of(well, own, other, approach));
        }
    }
}

std::vector<Sphere> SerialCollisions::spheres_of(const State& state) const {
    std::vector<Sphere> spheres;
    spheres.reserve(system_.size());
    for (std::uint32_t id = 0; id < system_.size(); ++id) {
        spheres.push_back({kernels::first_leg(state.positions[id], state.velocities[id]), system_.radius(id), id,
                           system_.types[id], &states_[id]});
    }
    return spheres;
}

void SerialCollisions::forget_excess() {
    excesses_ = excesses_of({}, system_.masses);
}

void SerialCollisions::drift(State& state, const std::vector<Vec3>& forces, const Dynamics& dynamics, double growth) {
    const double dt = step_.dt = dynamics.dt;
    laws_.seed = dynamics.seed;
    laws_.step = state.step;
    laws_.start = dynamics.time_at(state.step);
    images_ = Images(system_.box);  // which a squeeze may have scaled
    repay_excess(state, forces);
    for (double left = dt; left > 0;) {
        step_.elapsed = dt - left;
        laws_.elapsed = step_.elapsed;
        laws_.growth = {1 + (growth - 1) / dt * step_.elapsed, (growth - 1) / dt};
        left -= fly(state, left);
    }
    for (std::size_t id = 0; id < system_.size(); ++id)
        state.velocities[id] += std::exchange(excesses_[id].deferred, {});
}

void SerialCollisions::repay_excess(State& state, const std::vector<Vec3>& forces) {
    std::vector<kernels::Debtor> debtors;
    debtors.reserve(system_.size());
    for (std::size_t id = 0; id < system_.size(); ++id) {
        kernels::Excess& excess = excesses_[id];
        const Vec3 acceleration = excess.inverse_mass * forces[id];
        const Vec3 velocity = state.velocities[id] - step_.dt / 2 * acceleration;
        if (excess.partner != NO_PARTNER) excess = kernels::with_new_forces(excess, acceleration, velocity, step_.dt);
        excess.acceleration = acceleration;
        debtors.push_back({velocity, excess.inverse_mass, excess.energy});
    }

    for (std::uint32_t id = 0; id < system_.size(); ++id) {
        const std::uint32_t partner = excesses_[id].partner;
        if (partner == NO_PARTNER) continue;
        const bool is_wall = kernels::is_wall(partner);
        if (!is_wall && excesses_[partner].partner != id) continue;
        const Vec3 line = is_wall ? external_.walls[partner - FIRST_WALL_ID].normal
                                  : images_.nearest(state.positions[id] - state.positions[partner]);
        const auto [impulse, energy_left] =
            kernels::repay(debtors[id], is_wall ? kernels::Debtor{} : debtors[partner], line);
        state.velocities[id] += debtors[id].inverse_mass * impulse;
        excesses_[id].energy = energy_left;
        if (!is_wall) add_to_virial(line / 2, impulse);
    }
    for (kernels::Excess& excess : excesses_) excess.partner = NO_PARTNER;
}

double SerialCollisions::fly(State& state, double most) {
    spheres_ = spheres_of(state);

    // Two spheres that meet before each has gone `range` were nearest images all along.
    double range =
        (system_.box.narrowest_period() / 2 - std::max(1.0, scale_at(laws_.growth, most)) * system_.collision_range()) /
        2;
    double top_speed = norm(std::ranges::max(state.velocities, {}, norm));
    double now = 0;
    const auto horizon = [&] { return std::min(most, now + range / top_speed); };

    const double first_horizon = horizon();
    std::vector<Moment> next;
    next.reserve(spheres_.size());
    for (const Sphere& sphere : spheres_) next.push_back(next_collision_of(sphere, first_horizon));

    double end = first_horizon;
    for (Moment moment; (moment = std::ranges::min(next, is_earlier)).time < end;) {
        if (moment.depth > deepest_chain) report_jam(state.step, moment.low_id);
        range -= top_speed * (moment.time - now);
        now = moment.time;
        collide(moment);
        const auto took_part = [&](std::uint32_t id) { return id == moment.low_id || id == moment.high_id; };
        for (const Sphere& sphere : spheres_) {
            if (took_part(sphere.id)) top_speed = std::max(top_speed, norm(sphere.leg.velocity));
            if (took_part(next[sphere.id].low_id) || took_part(next[sphere.id].high_id) || took_part(sphere.id)) {
                next[sphere.id] = next_collision_of(sphere, first_horizon);
            }
        }
        end = std::min(end, horizon());
    }

    for (const Sphere& sphere : spheres_) {
        state.positions[sphere.id] = kernels::position_at(sphere.leg, end);
        state.velocities[sphere.id] = sphere.leg.velocity;
        ages_[sphere.id] += end;
    }
    return end;
}

Vec3 SerialCollisions::shift_towards(const Sphere& own, const Sphere& other) const {
    return images_.laps_in(own.leg.position - other.leg.position);
}

Moment SerialCollisions::next_collision_of(const Sphere& own, double horizon) const {
    Moment first = kernels::no_moment();
    for (std::uint32_t wall = 0; wall < external_.wall_count; ++wall) {
        first = std::min(first, kernels::meet_wall(laws_, own, external_.walls[wall], wall, horizon), is_earlier);
    }
    for (const Sphere& other : spheres_) {
        if (other.id == own.id || own.radius == 0 || other.radius == 0) continue;
        first =
            std::min(first, kernels::meet_sphere(laws_, own, other, shift_towards(own, other), horizon), is_earlier);
    }
    return first;
}

void SerialCollisions::collide(const Moment& moment) {
    const Sphere low = spheres_[moment.low_id];
    if (kernels::is_wall(moment.high_id)) {
        const kernels::Plane& wall = external_.walls[moment.high_id - FIRST_WALL_ID];
        turn(low, rebound_off_wall(laws_, low, wall, impact_on(low, moment, kernels::no_excess(), {})),
             kernels::no_excess());
        return;
    }

    // Both rebounds follow from the pair as it was.
    const Sphere high = spheres_[moment.high_id];
    const auto side_of = [&](const Sphere& own, const Sphere& other) {
        const kernels::Impact impact = impact_on(own, moment, excesses_[other.id], other.leg);
        return std::tuple{
            own,
            rebound_off_sphere(laws_, own, other, shift_towards(own, other), system_.inverse_mass(other.id), impact),
            excesses_[other.id]};
    };
    for (const auto& [own, rebound, other_excess] : {side_of(low, high), side_of(high, low)})
        add_to_virial(rebound.aftermath.arm, turn(own, rebound, other_excess));
    ++history_.count;
}

kernels::Impact SerialCollisions::impact_on(const Sphere& own, const Moment& moment, const kernels::Excess& other,
                                            const kernels::Leg& other_leg) const {
    const std::uint32_t partner = partner_in(moment, own.id);
    const double age = kernels::is_wall(partner) ? ages_[own.id] : std::min(ages_[own.id], ages_[partner]);
    return {moment, system_.inverse_mass(own.id), -age,
            kernels::forcing_of(excesses_[own.id], own.leg, other, other_leg, step_, defers_)};
}

Vec3 SerialCollisions::turn(const Sphere& own, const kernels::Rebound& rebound, const kernels::Excess& other) {
    kernels::Excess& excess = excesses_[own.id];
    const kernels::Leg& leg = spheres_[own.id].leg = rebound.leg;
    states_[own.id] = rebound.aftermath.state;
    ages_[own.id] = -leg.time;

    const Vec3 impulse = system_.masses[own.id] * (leg.velocity - own.leg.velocity);
    const Vec3 deferred = kernels::deferred_impulse(excess, other, leg, impulse, step_);
    excess = kernels::with_collision(excess, other, leg, impulse, deferred, step_);
    return impulse + deferred;
}

void SerialCollisions::add_to_virial(Vec3 arm, Vec3 impulse) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        history_.impulse_virial[axis] += (arm[axis] * impulse + impulse[axis] * arm) / 2;
}

}  // namespace quadrel::md

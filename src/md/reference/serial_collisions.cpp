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
      forces_vary_(system.has_varying_forces()) {
    if (!system.has_collisions()) return;
    ages_.assign(system.size(), NO_TIME);
    excesses_ = excesses_of({}, system.masses);
}

void SerialCollisions::save(Snapshot& snapshot) const {
    snapshot.collisions = history_;
    snapshot.fields[collision_age_field] = AtomArray::of(ages_);
    if (system_.has_forces()) snapshot.fields[collision_excess_field] = AtomArray::of(rows_of(excesses_));
}

void SerialCollisions::restore(const Snapshot& snapshot) {
    history_ = snapshot.collisions;
    ages_ = records_of<double>(snapshot.fields, collision_age_field);
    excesses_ = excesses_of(records_of<ExcessRow>(snapshot.fields, collision_excess_field), system_.masses);
}

void SerialCollisions::forget_excess() {
    excesses_ = excesses_of({}, system_.masses);
}

void SerialCollisions::drift(State& state, const std::vector<Vec3>& forces, double dt) {
    step_.dt = dt;
    repay_excess(state, forces);
    for (double left = dt; left > 0;) {
        step_.elapsed = dt - left;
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
    spheres_.clear();
    for (std::uint32_t id = 0; id < system_.size(); ++id) {
        spheres_.push_back({kernels::first_leg(state.positions[id], state.velocities[id]), system_.radius(id), id});
    }

    // Two spheres that meet before each has gone `range` were nearest images all along.
    double range = (system_.box.narrowest_period() / 2 - system_.largest_diameter()) / 2;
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
        first = std::min(first, kernels::meet_wall(own, external_.walls[wall], wall, horizon), is_earlier);
    }
    for (const Sphere& other : spheres_) {
        if (other.id == own.id || own.radius == 0 || other.radius == 0) continue;
        first = std::min(first, kernels::meet_sphere(own, other, shift_towards(own, other), horizon), is_earlier);
    }
    return first;
}

void SerialCollisions::collide(const Moment& moment) {
    const Sphere low = spheres_[moment.low_id];
    if (kernels::is_wall(moment.high_id)) {
        const kernels::Plane& wall = external_.walls[moment.high_id - FIRST_WALL_ID];
        turn(low, kernels::wall_as_obstacle(low, wall, -ages_[low.id]), moment, kernels::no_excess(), {});
        return;
    }

    const Sphere high = spheres_[moment.high_id];
    const double last_collision = -std::min(ages_[low.id], ages_[high.id]);
    for (const auto& [own, other, other_excess] :
         {std::tuple{low, high, excesses_[high.id]}, {high, low, excesses_[low.id]}}) {
        const kernels::Obstacle obstacle =
            kernels::sphere_as_obstacle(own, other, shift_towards(own, other), moment.time,
                                        1 / system_.masses[other.id], system_.restitution, last_collision);
        add_to_virial(obstacle.towards_atom / 2, turn(own, obstacle, moment, other_excess, other.leg));
    }
    ++history_.count;
}

Vec3 SerialCollisions::turn(const Sphere& own, const kernels::Obstacle& obstacle, const Moment& moment,
                            const kernels::Excess& other, const kernels::Leg& other_leg) {
    kernels::Excess& excess = excesses_[own.id];
    const kernels::Forcing forcing = kernels::forcing_of(excess, own.leg, other, other_leg, step_, forces_vary_);
    const kernels::Leg leg = kernels::bounce(own, excess.inverse_mass, obstacle, moment, forcing);
    spheres_[own.id].leg = leg;
    ages_[own.id] = -moment.time;

    const Vec3 impulse = system_.masses[own.id] * (leg.velocity - own.leg.velocity);
    const Vec3 deferred = kernels::deferred_impulse(excess, other, leg, impulse, step_);
    excess = kernels::with_collision(excess, other, leg, impulse, deferred, step_);
    return impulse + deferred;
}

void SerialCollisions::add_to_virial(Vec3 arm, Vec3 impulse) {
    for (std::size_t axis = 0; axis < 3; ++axis) history_.impulse_virial[axis] += arm[axis] * impulse;
}

}  // namespace quadrel::md

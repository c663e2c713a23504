#include "md/reference/serial_grains.hpp"

#include <algorithm>

#include "md/model/sphere_grid.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

/// Among `Snapshot::modules`: the forces, the twists and the rows of the virial, one after another.
constexpr const char* held_loads_name = "grains/loads";

}  // namespace

void SerialGrains::find_loads(const State& state, double elapsed) {
    forces_.assign(system_.size(), {});
    twists_.assign(system_.size(), {});
    virial_ = {};
    Histories earlier = std::exchange(histories_, Histories(system_.size()));
    const auto take = [&](std::uint32_t id, double partner, Vec3 force, Vec3 twist, Vec3 shear) {
        if (system_.masses[id] == 0) return;
        forces_[id] += force;
        twists_[id] += twist;
        histories_[id][partner] = shear;
        if (histories_[id].size() > capacity_) report_crowded_grain(state.step, id, capacity_);
    };

    const Images images(system_.box);
    visit_close_spheres(system_.box, state.positions, grains_.diameters, 0, [&](const SpherePair& pair) {
        const auto [i, j] =
            system_.masses[pair.first] > 0 ? std::pair(pair.first, pair.second) : std::pair(pair.second, pair.first);
        if (system_.masses[i] == 0) return true;
        const Vec3 way = images.nearest(state.positions[i] - state.positions[j]);
        const double own = grains_.diameters[i] / 2;
        const double other = grains_.diameters[j] / 2;
        const kernels::Touch touch =
            kernels::touch_of_grains({way, own, other, system_.inverse_mass(i) + system_.inverse_mass(j),
                                      state.velocities[i] - state.velocities[j], own * spins_[i] + other * spins_[j]});
        const auto [force, twist, shear] = contact_force(params_of(grains_.law), touch, earlier[i][j + 1.0], elapsed);
        take(i, j + 1.0, force, twist, shear);
        take(j, i + 1.0, -1 * force, twist, -1 * shear);

        // Friction makes r (x) f unsymmetric, and the pressure tensor is its symmetric part.
        for (std::size_t axis = 0; axis < 3; ++axis) virial_[axis] += 0.5 * (way[axis] * force + force[axis] * way);
        return true;
    });

    for (double partner = 0; const kernels::GranularPlane& wall : planes_of(grains_)) {
        partner -= 1;
        for (std::uint32_t id = 0; id < system_.size(); ++id) {
            const double height = dot(wall.normal, state.positions[id]) - wall.offset;
            const double radius = grains_.diameters[id] / 2;
            if (height >= radius || system_.masses[id] == 0) continue;
            const kernels::Touch touch =
                touch_of_wall(&wall, height, radius, system_.inverse_mass(id), state.velocities[id], spins_[id]);
            const auto [force, twist, shear] = contact_force(wall.law, touch, earlier[id][partner], elapsed);
            take(id, partner, force, twist, shear);
        }
    }
}

void SerialGrains::kick_spins(double time) {
    for (std::size_t id = 0; id < system_.size(); ++id) {
        spins_[id] += time * kernels::spin_acceleration(twists_[id], grains_.inertia, system_.inverse_mass(id),
                                                        grains_.diameters[id] / 2);
    }
}

void SerialGrains::add_to(Evaluation& total) const {
    for (std::size_t id = 0; id < system_.size(); ++id) total.forces[id] += forces_[id];
    for (std::size_t axis = 0; axis < 3; ++axis) total.sums.virial[axis] += virial_[axis];
}

double SerialGrains::rotational_energy() const {
    double energy = 0;
    for (std::size_t id = 0; id < system_.size(); ++id)
        energy +=
            kernels::rotational_energy(spins_[id], grains_.inertia, system_.masses[id], grains_.diameters[id] / 2);
    return energy;
}

void SerialGrains::save(Snapshot& snapshot) const {
    snapshot.fields[spin_field] = AtomArray::of(spins_);
    std::vector<kernels::ContactHistory> rows(capacity_ * system_.size());
    for (std::size_t id = 0; id < system_.size(); ++id) {
        for (std::size_t index = id * capacity_; const auto& [partner, shear] : histories_[id])
            rows[index++] = {shear, partner};
    }
    AtomArray& contacts = snapshot.fields[contacts_field] = AtomArray::of(rows);
    contacts.width *= capacity_;

    std::vector<Vec3> loads = forces_;
    loads.insert(loads.end(), twists_.begin(), twists_.end());
    loads.insert(loads.end(), virial_.begin(), virial_.end());
    snapshot.modules[held_loads_name] = AtomArray::of(loads).numbers;
}

void SerialGrains::restore(const Snapshot& snapshot) {
    spins_ = records_of<Vec3>(snapshot.fields, spin_field);
    histories_.assign(system_.size(), {});
    const AtomArray rows{AtomArray::width_of<kernels::ContactHistory>, snapshot.fields.at(contacts_field).numbers};
    for (std::size_t index = 0; const auto& [shear, partner] : rows.records<kernels::ContactHistory>()) {
        if (partner != 0) histories_[index / capacity_][partner] = shear;
        ++index;
    }

    const auto held = snapshot.modules.find(held_loads_name);
    if (held == snapshot.modules.end() || held->second.size() != 3 * (2 * system_.size() + 3))
        return find_loads(snapshot.state, 0);
    const std::vector<Vec3> loads = AtomArray{3, held->second}.records<Vec3>();
    const auto count = std::ssize(spins_);
    forces_.assign(loads.begin(), loads.begin() + count);
    twists_.assign(loads.begin() + count, loads.begin() + 2 * count);
    std::copy(loads.begin() + 2 * count, loads.end(), virial_.begin());
}

}  // namespace quadrel::md

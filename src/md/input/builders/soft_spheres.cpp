#include "md/input/builders/soft_spheres.hpp"

#include <algorithm>
#include <limits>

#include "md/input/keys/external_force_tables.hpp"
#include "md/model/sphere_grid.hpp"

namespace quadrel::md {
namespace {

/// The springs reach beyond contact by this part of it. Else overlaps would only tend to zero, and never end.
constexpr double cushion = 0.004;

constexpr double skin_in_diameters = 0.4;
constexpr double mass_per_neighbour = 1.0 / 12;

// The spheres have jammed if so many steps leave more than this part of the energy.
constexpr int steps_per_review = 150;
constexpr double stalled_above = 0.8;

/// The time step and the steering of FIRE (Bitzek et al., Phys. Rev. Lett. 97, 170201): ever bolder while the motion
/// is downhill.
struct Pace {
    double dt = 0.2;
    double steering = 0.1;
    int steps_downhill = 0;

    void hasten() {
        if (++steps_downhill <= 5) return;
        dt = std::min(1.1 * dt, 0.6);
        steering *= 0.99;
    }
    void brake() { *this = {.dt = dt / 2}; }
};

double median(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

double inner_product(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += dot(a[i], b[i]);
    return sum;
}

}  // namespace

SoftSpheres::SoftSpheres(const Box& box, std::vector<Wall> walls, std::vector<Vec3> positions,
                         std::vector<double> diameters)
    : box_(box),
      images_(box),
      walls_(std::move(walls)),
      positions_(std::move(positions)),
      diameters_(std::move(diameters)),
      skin_(skin_in_diameters * median(diameters_)) {}

bool SoftSpheres::push_apart(double scale) {
    scale_ = scale;
    list_neighbours();
    velocities_.assign(positions_.size(), {});
    Pace pace;
    double reviewed_energy = std::numeric_limits<double>::infinity();
    for (int step = 0;; ++step) {
        const Strain strain = find_forces();
        if (!strain.has_overlaps) return true;
        if (step % steps_per_review == 0) {
            const bool is_falling = strain.energy < stalled_above * reviewed_energy;
            if (!is_falling) return false;
            reviewed_energy = strain.energy;
        }
        if (inner_product(forces_, velocities_) >= 0) {
            pace.hasten();
        } else {
            pace.brake();
            std::ranges::fill(velocities_, Vec3{});
        }
        accelerate(pace.dt, pace.steering);
        move(pace.dt);
    }
}

void SoftSpheres::list_neighbours() {
    std::vector<double> reaches = diameters_;
    for (double& reach : reaches) reach *= scale_ * (1 + cushion);
    neighbours_.clear();
    masses_.assign(positions_.size(), 0);
    visit_close_spheres(box_, positions_, reaches, skin_, [&](const SpherePair& pair) {
        neighbours_.emplace_back(pair.first, pair.second);
        masses_[pair.first] += mass_per_neighbour;
        masses_[pair.second] += mass_per_neighbour;
        return true;
    });
    for (double& mass : masses_) mass = std::max(mass, 1.0);
    listed_at_ = positions_;
}

SoftSpheres::Strain SoftSpheres::find_forces() {
    Strain strain;
    const auto spring = [&](double distance, double contact, double reach) {
        strain.energy += (reach - distance) * (reach - distance);
        strain.has_overlaps = strain.has_overlaps || distance < contact;
        return reach - distance;
    };
    forces_.assign(positions_.size(), {});
    for (const auto& [i, j] : neighbours_) {
        const Vec3 separation = images_.nearest(positions_[i] - positions_[j]);
        const double contact = scale_ * (diameters_[i] + diameters_[j]) / 2;
        const double reach = contact * (1 + cushion);
        if (dot(separation, separation) >= reach * reach) continue;
        const double distance = norm(separation);
        const Vec3 direction = distance > 0 ? separation / distance : Vec3{1, 0, 0};
        const Vec3 force = spring(distance, contact, reach) * direction;
        forces_[i] += force;
        forces_[j] -= force;
    }
    for (const Wall& wall : walls_) {
        for (std::size_t i = 0; i < positions_.size(); ++i) {
            const double height = wall.height_of(positions_[i]);
            const double contact = resting_height(wall, scale_ * diameters_[i] / 2);
            const double reach = contact * (1 + cushion);
            if (height < reach) forces_[i] += spring(height, contact, reach) * wall.normal;
        }
    }
    return strain;
}

void SoftSpheres::accelerate(double dt, double steering) {
    const double speed_per_force = std::sqrt(inner_product(velocities_, velocities_) / inner_product(forces_, forces_));
    const double turn = std::isfinite(speed_per_force) ? steering * speed_per_force : 0;
    for (std::size_t i = 0; i < positions_.size(); ++i) {
        velocities_[i] = (1 - steering) * velocities_[i] + (turn + dt) / masses_[i] * forces_[i];
    }
}

void SoftSpheres::move(double dt) {
    double farthest_squared = 0;
    for (std::size_t i = 0; i < positions_.size(); ++i) {
        positions_[i] += dt * velocities_[i];
        const Vec3 moved = positions_[i] - listed_at_[i];
        farthest_squared = std::max(farthest_squared, dot(moved, moved));
    }
    if (2 * std::sqrt(farthest_squared) > skin_) list_neighbours();
}

}  // namespace quadrel::md

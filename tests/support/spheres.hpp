// Seeded systems of hard spheres.
#pragma once

#include <numbers>

#include "support/systems.hpp"

namespace quadrel::md::testing {

/// No forces, and no atoms yet.
inline Sample empty_spheres(const Box& box) {
    Sample sample = empty_sample(box, 0);
    sample.system.force_field.pairs = {{}};
    return sample;
}

inline void add_sphere(Sample& sample, Vec3 position, Vec3 velocity, double diameter = 1, double mass = 1) {
    sample.add(position, 0, mass);
    sample.state.velocities.back() = velocity;
    sample.system.diameters.push_back(diameter);
}

/// Spheres of diameter 1 on an fcc lattice, at T = 1.
inline Sample sphere_crystal(int cells, double packing, std::uint64_t seed = 1) {
    Sample sample = crystal(cells, 6 * packing / std::numbers::pi, 0);
    sample.system.force_field.pairs = {{}};
    sample.system.diameters.assign(sample.system.size(), 1);
    sample.heat(1, seed);
    return sample;
}

/// The least gap between two spheres, or a sphere and a hard wall. It is negative if they overlap.
inline double least_gap(const System& system, const std::vector<Vec3>& positions) {
    const Images images(system.box);
    double least = no_cutoff;
    for (std::size_t i = 0; i < system.size(); ++i) {
        for (const Wall& wall : system.external_forces.walls)
            least = std::min(least, wall.height_of(positions[i]) - system.radius(i));
        for (std::size_t j = 0; j < i && system.radius(i) > 0; ++j) {
            if (system.radius(j) == 0) continue;
            least = std::min(least,
                             norm(images.nearest(positions[i] - positions[j])) - system.radius(i) - system.radius(j));
        }
    }
    return least;
}

/// Adds a sphere at a random place in the cell, unless it would overlap something there.
inline void try_to_add(Sample& sample, Dice& dice, double diameter) {
    const System& system = sample.system;
    Vec3 place = combine(system.box.vectors, dice.point(0, 1));
    Vec3 velocity = dice.point(-2, 2);
    if (system.dimensions == 2) place.z = velocity.z = 0;

    const Images images(system.box);
    for (const Wall& wall : system.external_forces.walls) {
        if (wall.height_of(place) < diameter / 2) return;
    }
    for (std::size_t other = 0; other < system.size(); ++other) {
        if (norm(images.nearest(place - sample.state.positions[other])) < diameter / 2 + system.radius(other)) return;
    }
    add_sphere(sample, place, velocity, diameter, dice.between(0.5, 2) * (1 + diameter));
}

inline Vec3 momentum_of(const System& system, const State& state) {
    Vec3 momentum;
    for (std::size_t id = 0; id < system.size(); ++id) momentum += system.masses[id] * state.velocities[id];
    return momentum;
}

}  // namespace quadrel::md::testing

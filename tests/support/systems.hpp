// Seeded systems for tests of the engines.
#pragma once

#include <random>

#include "md/model/system.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md::testing {

struct Sample {
    System system;
    State state;

    void add(Vec3 position, std::uint32_t type = 0, double mass = 1, double charge = 0) {
        system.types.push_back(type);
        system.masses.push_back(mass);
        system.charges.push_back(charge);
        state.positions.push_back(position);
        state.velocities.emplace_back();
    }

    void heat(double temperature, std::uint64_t seed = 1) {
        state.velocities = draw_velocities(system, state.positions, temperature, seed);
    }
};

/// One type with sigma = epsilon = 1, and no atoms yet.
inline Sample empty_sample(const Box& box, double cutoff) {
    Sample sample;
    sample.system.box = box;
    sample.system.force_field.type_names = {"A"};
    sample.system.force_field.pairs = {{1, 1, cutoff}};
    return sample;
}

/// An fcc crystal of cells^3 * 4 atoms.
inline Sample crystal(int cells, double density, double cutoff) {
    const double edge = std::cbrt(4 / density);
    Sample sample = empty_sample(Box::orthorhombic(cells * edge * Vec3{1, 1, 1}), cutoff);
    for (int cell = 0; cell < cells * cells * cells; ++cell) {
        const std::div_t row = std::div(cell, cells);
        const std::div_t layer = std::div(row.quot, cells);
        const Vec3 corner{1.0 * row.rem, 1.0 * layer.rem, 1.0 * layer.quot};
        for (const Vec3 site : {Vec3{0, 0, 0}, Vec3{0.5, 0.5, 0}, Vec3{0.5, 0, 0.5}, Vec3{0, 0.5, 0.5}}) {
            sample.add(edge * (corner + site));
        }
    }
    return sample;
}

class Dice {
public:
    explicit Dice(std::uint64_t seed) : bits_(seed) {}

    double between(double low, double high) { return std::uniform_real_distribution(low, high)(bits_); }
    std::uint32_t below(std::size_t count) { return bits_() % count; }
    bool chance(double probability) { return between(0, 1) < probability; }
    Vec3 point(double low, double high) { return {between(low, high), between(low, high), between(low, high)}; }

private:
    std::mt19937_64 bits_;
};

inline void jiggle(Sample& sample, double amplitude, std::uint64_t seed = 1) {
    Dice dice(seed);
    for (Vec3& position : sample.state.positions) position += dice.point(-amplitude, amplitude);
}

/// A ball cut from a jiggled crystal at liquid density, around the origin and with no box.
inline Sample droplet(double radius, double cutoff) {
    const Sample block = crystal(static_cast<int>(2 * radius / 1.68) + 2, 0.8442, cutoff);
    const Vec3 centre = 0.5 * block.system.box.widths();
    Sample sample = empty_sample({}, cutoff);
    for (const Vec3& position : block.state.positions) {
        if (norm(position - centre) < radius) sample.add(position - centre);
    }
    jiggle(sample, 0.08);
    return sample;
}

}  // namespace quadrel::md::testing

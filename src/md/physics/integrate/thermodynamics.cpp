#include "md/physics/integrate/thermodynamics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/assertion.hpp"
#include "comm/exchange.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/pair/pair_terms.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// The integral of r^2 U(r) from `from` to infinity, for the whole Lennard-Jones potential.
double energy_beyond(const kernels::LennardJonesTerms& terms, double from) {
    return terms.repulsion / (108 * std::pow(from, 9)) - terms.attraction / (18 * std::pow(from, 3));
}

/// The integral of r^2 U(r) (1 - S(r)) over the range of the switching function S, by Simpson's rule.
double energy_lost_to_switch(const kernels::PairRules& rules, const kernels::LennardJonesTerms& terms, double cutoff) {
    constexpr int intervals = 1000;
    const double width = (cutoff - rules.switch_start) / intervals;
    double sum = 0;
    for (int point = 1; point <= intervals; ++point) {  // nothing is lost at the start
        const double r = rules.switch_start + point * width;
        const int weight = point == intervals ? 1 : 2 + 2 * (point % 2);
        const double kept = kernels::interact(rules, terms, 0, r * r).lennard_jones;
        sum += weight * r * r * (kernels::lennard_jones_energy(terms, 1 / (r * r)) - kept);
    }
    return sum * width / 3;
}

/// The integrals of r^2 U and of r^3 f, over what is left out of one pair's potential U with force f.
TailCorrection left_out(const ForceField& force_field, const LennardJones& pair) {
    const kernels::LennardJonesTerms terms = lennard_jones_terms(force_field, pair);
    // By parts, the second integral is three times the first, plus a term from the jump where U is cut.
    if (force_field.switch_distance) {
        const double energy =
            energy_beyond(terms, pair.cutoff) + energy_lost_to_switch(pair_rules(force_field), terms, pair.cutoff);
        return {energy, 3 * energy};
    }
    const double energy = energy_beyond(terms, pair.cutoff);
    const double jump = kernels::lennard_jones_energy(terms, 1 / terms.cutoff_squared);
    return {energy, 3 * energy + std::pow(pair.cutoff, 3) * jump};
}

}  // namespace

TailCorrection tail_correction(const System& system) {
    const ForceField& force_field = system.force_field;
    if (!force_field.tail_correction) return {};

    std::vector<double> counts(force_field.type_count());
    for (const std::uint32_t type : system.types) ++counts[type];

    TailCorrection total;
    for (std::size_t a = 0; a < counts.size(); ++a) {
        for (std::size_t b = a; b < counts.size(); ++b) {
            const double pairs = counts[a] * counts[b] * (a == b ? 0.5 : 1);
            if (pairs == 0 || !force_field.pair(a, b).acts()) continue;
            const TailCorrection integrals = left_out(force_field, force_field.pair(a, b));
            const double weight = 4 * std::numbers::pi * pairs / system.box.volume();
            total.energy += weight * integrals.energy;
            total.virial += weight * integrals.virial;
        }
    }
    return total;
}

double kinetic_energy(std::span<const double> masses, const std::vector<Vec3>& velocities) {
    double twice = 0;
    for (std::size_t i = 0; i < masses.size(); ++i) twice += masses[i] * dot(velocities[i], velocities[i]);
    return twice / 2;
}

double degrees_of_freedom(const System& system, bool momentum_is_fixed) {
    const auto moving = static_cast<double>(system.size() - std::ranges::count(system.masses, 0.0));
    const double freedoms = system.dimensions * moving - static_cast<double>(system.topology.constraints.size());
    return momentum_is_fixed && freedoms > system.dimensions ? freedoms - system.dimensions : freedoms;
}

Vec3 centre_velocity(std::span<const double> masses, const std::vector<Vec3>& velocities,
                     comm::Communicator& communicator) {
    Vec3 momentum;
    double mass = 0;
    for (std::size_t i = 0; i < masses.size(); ++i) {
        momentum += masses[i] * velocities[i];
        mass += masses[i];
    }
    momentum = comm::sum_of_doubles(communicator, momentum);
    return momentum / comm::sum_of_doubles(communicator, mass);
}

void remove_com_motion(std::span<const double> masses, std::vector<Vec3>& velocities,
                       comm::Communicator& communicator) {
    const Vec3 drift = centre_velocity(masses, velocities, communicator);
    for (std::size_t i = 0; i < masses.size(); ++i) {
        if (masses[i] > 0) velocities[i] -= drift;
    }
}

std::vector<Vec3> draw_velocities(const System& system, const std::vector<Vec3>& positions, double temperature,
                                  std::uint64_t seed, comm::Communicator& communicator) {
    QUADREL_ASSERT(communicator.is_alone() || system.topology.constraints.empty());
    const comm::Share ids = communicator.share_of(system.size());
    const auto masses = std::span(system.masses).subspan(ids.first, ids.size());
    std::vector<Vec3> velocities(ids.size());
    if (std::ranges::count_if(system.masses, [](double mass) { return mass > 0; }) < 2) {
        return velocities;  // one atom with no momentum is at rest
    }

    for (std::uint32_t k = 0; k < ids.size(); ++k) {
        if (masses[k] == 0) continue;
        velocities[k] =
            kernels::normal_noise(seed, kernels::NOISE_FOR_VELOCITIES, 0, ids.first + k) / std::sqrt(masses[k]);
        if (system.dimensions == 2) velocities[k].z = 0;
    }
    remove_com_motion(masses, velocities, communicator);
    if (communicator.is_alone()) ConstraintSolver(system).project(system.box, positions, velocities);

    const double wanted =
        0.5 * degrees_of_freedom(system, system.conserves_momentum()) * system.units.boltzmann * temperature;
    const double scale = std::sqrt(wanted / comm::sum_of_doubles(communicator, kinetic_energy(masses, velocities)));
    for (Vec3& velocity : velocities) velocity = scale * velocity;
    return velocities;
}

}  // namespace quadrel::md

#include "md/physics/integrate/thermodynamics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/assertion.hpp"
#include "comm/exchange.hpp"
#include "md/physics/alchemy/solute.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/pair/pair_terms.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

/// The integral of r^2 U(r) from `from` to infinity, for the whole Lennard-Jones potential.
double energy_beyond(const kernels::LennardJonesTerms& terms, double from) {
    return terms.repulsion / (108 * std::pow(from, 9)) - terms.attraction / (18 * std::pow(from, 3));
}

/// What the shift or the switch takes from the energy at the distance r, which is within the cutoff.
double lost_at(const kernels::PairRules& rules, const kernels::LennardJonesTerms& terms, double r) {
    return kernels::lennard_jones_energy(terms, 1 / (r * r)) - kernels::interact(rules, terms, 0, r * r).lennard_jones;
}

/// The integral of r^2 times that, from 0 to the cutoff. The loss is constant up to `start`, and Simpson's rule takes
/// the rest.
double energy_lost(const kernels::PairRules& rules, const kernels::LennardJonesTerms& terms, double start,
                   double cutoff) {
    constexpr int intervals = 1000;
    const double width = (cutoff - start) / intervals;
    double sum = 0;
    for (int point = 0; point <= intervals; ++point) {
        const double r = start + point * width;
        sum += (point % intervals == 0 ? 1 : 2 + 2 * (point % 2)) * r * r * lost_at(rules, terms, r);
    }
    return sum * width / 3 + std::pow(start, 3) / 3 * lost_at(rules, terms, start);
}

/// The integrals of r^2 U and of r^3 f, over what is left out of one pair's potential U with force f. `constant` is
/// what is left out of U at short distances.
TailCorrection left_out(const ForceField& force_field, const kernels::PairRules& rules,
                        const kernels::LennardJonesTerms& terms, double cutoff) {
    // By parts, the second integral is three times the first, plus a term from the jump where U is cut.
    const double beyond = energy_beyond(terms, cutoff);
    if (const std::optional<double> start = force_field.switch_distance) {
        const double energy = beyond + energy_lost(rules, terms, *start, cutoff);
        return {energy, 3 * energy, lost_at(rules, terms, *start)};
    }
    const double jump = kernels::lennard_jones_energy(terms, 1 / terms.cutoff_squared);
    const double virial = 3 * beyond + std::pow(cutoff, 3) * jump;
    if (force_field.shift && force_field.tail_kind == TailKind::gromacs) return {virial / 3, virial, jump};
    return {beyond, virial};
}

/// The sum of the integrals `left_out` over pairs of atoms, and the number of those pairs.
struct SumOverPairs {
    TailCorrection integrals;
    double pairs = 0;

    void add(double count, const TailCorrection& each) {
        integrals = {integrals.energy + count * each.energy, integrals.virial + count * each.virial,
                     integrals.constant + count * each.constant};
        pairs += count;
    }
};

/// Of the force field as it stands, whatever the alchemy.
TailCorrection plain_tail(const System& system) {
    const ForceField& force_field = system.force_field;
    if (!force_field.tail_correction) return {};
    const bool is_gromacs = force_field.tail_kind == TailKind::gromacs;

    // The number of pairs of atoms for each pair of types, the lower first. The textbook counts each atom with itself.
    const std::size_t types = force_field.type_count();
    std::vector<double> counts(types);
    for (const std::uint32_t type : system.types) ++counts[type];
    std::vector<double> excluded(is_gromacs ? types * types : 0);
    if (is_gromacs) {
        for (const auto& [i, j] : system.topology.exclusions) {
            const auto [a, b] = ordered({system.types[i], system.types[j]});
            ++excluded[a * types + b];
        }
        for (std::size_t a = 0; a < types; ++a) excluded[a * types + a] += counts[a] / 2;
    }

    const kernels::PairRules rules = pair_rules(force_field);
    SumOverPairs sum;
    for (std::size_t a = 0; a < types; ++a) {
        for (std::size_t b = a; b < types; ++b) {
            const double pairs =
                counts[a] * counts[b] * (a == b ? 0.5 : 1) - (is_gromacs ? excluded[a * types + b] : 0);
            const LennardJones& pair = force_field.pair(a, b);
            kernels::LennardJonesTerms terms = lennard_jones_terms(force_field, pair);
            if (is_gromacs) terms.repulsion = 0;
            sum.add(pairs,
                    pairs > 0 && pair.acts() ? left_out(force_field, rules, terms, pair.cutoff) : TailCorrection{});
        }
    }
    if (sum.pairs == 0) return {};

    // The mean pair stands for all N^2 / 2. GROMACS then takes out the N / 2 pairs of an atom with itself.
    const auto atoms = static_cast<double>(system.size());
    const double weight = 2 * std::numbers::pi * atoms * atoms / sum.pairs / system.box.volume();
    return {weight * sum.integrals.energy, weight * sum.integrals.virial,
            is_gromacs ? -atoms / 2 * sum.integrals.constant / sum.pairs : 0};
}

}  // namespace

TailCorrection tail_correction(const System& system) {
    const TailCorrection whole = plain_tail(system);
    if (!system.alchemy) return whole;
    const TailCorrection of_solute = solute_tail(system);
    const double missing = 1 - system.alchemy->couplings().vdw;
    return {whole.energy - missing * of_solute.energy, whole.virial - missing * of_solute.virial,
            whole.constant - missing * of_solute.constant};
}

TailCorrection solute_tail(const System& system) {
    if (!system.force_field.tail_correction) return {};
    const TailCorrection whole = plain_tail(system);
    const TailCorrection apart = plain_tail(with_solute_apart(system, 1));
    return {whole.energy - apart.energy, whole.virial - apart.virial, whole.constant - apart.constant};
}

double reaction_self_energy(const System& system) {
    const Coulomb& coulomb = system.force_field.coulomb;
    if (coulomb.method != CoulombMethod::reaction_field || !coulomb.reacts_to_all) return 0;
    double squares = 0;
    const std::vector<double>& charges =
        system.alchemy ? with_solute_apart(system, system.alchemy->couplings().coulomb).charges : system.charges;
    for (const double charge : charges) squares += charge * charge;
    return coulomb.constant * squares / 2 * kernels::reaction_at(reaction_field_of(coulomb), 0).energy;
}

double kinetic_energy(std::span<const double> masses, const std::vector<Vec3>& velocities) {
    double twice = 0;
    for (std::size_t i = 0; i < masses.size(); ++i) twice += masses[i] * dot(velocities[i], velocities[i]);
    return twice / 2;
}

Axes moving_axes(const System& system, std::size_t id) {
    if (system.masses[id] == 0) return 0;
    return system.forced_axes(id) & (system.dimensions == 2 ? x_axis | y_axis : all_axes);
}

double degrees_of_freedom(const System& system, bool momentum_is_fixed) {
    auto freedoms = -static_cast<double>(system.topology.constraints.size());
    for (std::size_t id = 0; id < system.size(); ++id) freedoms += std::popcount(moving_axes(system, id));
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
    for (std::uint32_t k = 0; k < ids.size(); ++k)
        velocities[k] = along(system.forced_axes(ids.first + k), velocities[k]);
    if (communicator.is_alone()) ConstraintSolver(system).project(system.box, positions, velocities);

    const double wanted =
        0.5 * degrees_of_freedom(system, system.conserves_momentum()) * system.units.boltzmann * temperature;
    const double scale = std::sqrt(wanted / comm::sum_of_doubles(communicator, kinetic_energy(masses, velocities)));
    for (Vec3& velocity : velocities) velocity = scale * velocity;
    return velocities;
}

}  // namespace quadrel::md

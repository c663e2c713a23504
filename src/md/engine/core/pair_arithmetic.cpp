#include "md/engine/core/pair_arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {
namespace {

/// The coefficient epsilon sigma^12 must be far inside the range of a float.
bool suits_fp32(const LennardJones& pair) {
    return !pair.acts() || (pair.sigma > 1e-2 && pair.sigma < 1e2 && pair.epsilon > 1e-10 && pair.epsilon < 1e10);
}

/// A spline's energies must be far inside the range of a float, and the spline must not be too short beside the force
/// field's `range`. Its cutoff is taken for 2.5 sigma, so range / 12 is the limit of range / 30 that `sizes_suit_fp32`
/// sets on sigma.
bool suits_fp32(const PairSpline& spline, double range) {
    double largest_energy = 0;
    for (const PairSpline::Piece& piece : spline.pieces) largest_energy = std::max(largest_energy, std::abs(piece[0]));
    return spline.cutoff > range / 12 && largest_energy > 1e-10 && largest_energy < 1e20;
}

bool suits_fp32(const ForceField& force_field) {
    const double range = force_field.range();
    return range > 1e-2 && (range < 1e3 || range == no_cutoff) &&
           std::ranges::all_of(force_field.pairs, [&](const auto& pair) { return suits_fp32(pair); }) &&
           std::ranges::all_of(force_field.splines, [&](const auto& entry) { return suits_fp32(entry.second, range); });
}

/// A tile is several cutoffs wide, so fp32 coordinates within it are too coarse for atoms that come much closer than
/// the cutoff. In molecules a small sigma does no harm, since such atoms hide inside large ones, which keep others
/// away. With no cutoff there are no tiles.
bool sizes_suit_fp32(const System& system) {
    if (system.force_field.range() == no_cutoff) return true;
    const double least = system.force_field.range() / 30;
    const auto is_small = [&](const LennardJones& pair) { return pair.acts() && pair.sigma <= least; };
    const auto is_large = [&](const LennardJones& pair) { return pair.acts() && pair.sigma > least; };
    return std::ranges::none_of(system.force_field.pairs, is_small) ||
           (!system.topology.exclusions.empty() && std::ranges::any_of(system.force_field.pairs, is_large));
}

bool charges_suit_fp32(const System& system) {
    const Coulomb& coulomb = system.force_field.coulomb;
    if (coulomb.method == CoulombMethod::none) return true;
    const double largest = std::ranges::max(system.charges, {}, [](double charge) { return std::abs(charge); });
    const double product = coulomb.constant * largest * largest;

    // Charges have no size of their own, so only a repulsion or a core keeps them as far apart as fp32 needs.
    const ForceField& force_field = system.force_field;
    const bool kept_apart = !force_field.splines.empty() ||
                            std::ranges::any_of(force_field.pairs, &LennardJones::acts) ||
                            system.largest_diameter() > coulomb.cutoff / 30;
    return kept_apart && product > 1e-10 && product < 1e10;
}

bool shares_cutoff(const ForceField& force_field) {
    const Coulomb& coulomb = force_field.coulomb;
    const auto differs = [&](const LennardJones& pair) { return pair.acts() && pair.cutoff != coulomb.cutoff; };
    return coulomb.method != CoulombMethod::none && force_field.splines.empty() &&
           force_field.plugin_range <= coulomb.cutoff && std::ranges::none_of(force_field.pairs, differs);
}

template <class Real>
std::vector<std::byte> table_in(const ForceField& force_field) {
    const std::vector<double> exact = pair_table_numbers(force_field);
    const std::vector<Real> numbers(exact.begin(), exact.end());
    const auto bytes = std::as_bytes(std::span(numbers));
    return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<double> pair_table_numbers(const ForceField& force_field) {
    std::vector<double> numbers;
    for (const kernels::LennardJonesTerms& terms : lennard_jones_table(force_field))
        numbers.insert(numbers.end(), {terms.repulsion, terms.attraction, terms.cutoff_squared, terms.switch_rate});
    return numbers;
}

PairArithmetic::PairArithmetic(const ForceField& force_field, Precision precision)
    : double_precision(precision == Precision::fp64 || !suits_fp32(force_field)),
      has_one_cutoff(shares_cutoff(force_field)),
      rules(pair_rules(force_field)),
      table(double_precision ? table_in<double>(force_field) : table_in<float>(force_field)) {}

std::map<std::string, int> PairArithmetic::defines() const {
    return {{"TYPED", rules.type_count > 1},
            {"SWITCHED", rules.switched},
            {"TABULATED", rules.tabulated},
            {"CHARGED", rules.charged}};
}

std::size_t halo_slot_bytes(std::size_t payload_fields, bool double_precision) {
    return std::max<std::size_t>(16, (3 + payload_fields) * (double_precision ? sizeof(double) : sizeof(float)));
}

std::size_t PairArithmetic::halo_slot_bytes() const {
    return md::halo_slot_bytes((rules.charged != 0 ? 1 : 0) + (rules.type_count > 1 ? 1 : 0), double_precision);
}

bool atoms_suit_fp32(const System& system) {
    return sizes_suit_fp32(system) && charges_suit_fp32(system);
}

}  // namespace quadrel::md

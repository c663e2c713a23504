#include "md/physics/pair/pair_terms.hpp"

#include <algorithm>
#include <cmath>

#include "md/physics/ewald/ewald.hpp"
#include "md/physics/ewald/ewald.kernel.h"

namespace quadrel::md {
namespace {

/// Appends a row of NaN and the spline's pieces to `table`. Returns the row for the spline's pair of types, in the
/// layout that pair_spline.kernel.h describes.
kernels::LennardJonesTerms append_spline(const PairSpline& spline, std::vector<kernels::LennardJonesTerms>& table) {
    const auto first_row = static_cast<double>(table.size());
    constexpr double too_close = std::numeric_limits<double>::quiet_NaN();
    table.push_back({too_close, too_close, too_close, too_close});
    for (const auto& [c0, c1, c2, c3] : spline.pieces) table.push_back({c0, c1, c2, c3});

    // The count is a hair too small, so that round-off does not bring in a pair that lies exactly on the cutoff.
    const double pieces = static_cast<double>(spline.pieces.size()) * (1 - 1e-13);
    return {1 / spline.piece_length(), spline.from, -pieces, first_row};
}

/// The variable that the switch's argument is linear in: r^2 for CHARMM's switch, and r for the others.
double along_switch(const ForceField& force_field, double r) {
    return force_field.switch_shape == SwitchShape::charmm ? r * r : r;
}

/// Sets the Coulomb part of `rules`: the correction polynomial and the constants that `PairRules` describes.
void set_correction(kernels::PairRules& rules, const Coulomb& coulomb) {
    const double cutoff = coulomb.cutoff;
    std::vector<double> correction{0};
    if (coulomb.method == CoulombMethod::reaction_field) {
        const kernels::ReactionField field = reaction_field_of(coulomb);
        correction = {2 * field.k};
        rules.correction_offset = field.k * cutoff * cutoff / 2 - field.c;
    } else if (coulomb.method == CoulombMethod::pme) {
        correction = ewald_correction(coulomb);
        rules.correction_offset = -kernels::smooth_part(ewald_splitting(coulomb), cutoff * cutoff / 2).energy;
    }
    rules.constants[kernels::CORRECTION_END] = cutoff * cutoff;
    rules.constants[kernels::CORRECTION_SCALE] = 2 / (cutoff * cutoff);
    rules.correction_span = coulomb.method == CoulombMethod::plain ? 0 : cutoff * cutoff / 4;
    rules.charged = static_cast<int>(correction.size());
    std::ranges::copy(correction, rules.constants);
}

/// The three constants of a force switch for the power r^-n, which pair_potential.kernel.h defines.
std::array<double, 3> force_switch_constants(SwitchShape shape, double start, double cutoff, int n) {
    if (shape == SwitchShape::charmm_force) {
        const double m = n / 2.0;
        return {1 / (std::pow(cutoff / start, m) - 1), std::pow(start, -m), std::pow(cutoff, -m)};
    }
    // The force and its slope are zero at the cutoff, and so is the energy.
    const double width = cutoff - start;
    const double scale = std::pow(cutoff, -n - 2) / (width * width);
    const double a = -((n + 4) * cutoff - (n + 1) * start) * scale;
    const double b = ((n + 3) * cutoff - (n + 1) * start) * scale / width;
    return {a, b, std::pow(cutoff, -n) - n * std::pow(width, 3) * (a / 3 + b * width / 4)};
}

void set_switch(kernels::PairRules& rules, const ForceField& force_field, double start) {
    const SwitchShape shape = force_field.switch_shape;
    rules.switched = kernels::QUINTIC_SWITCH + static_cast<int>(shape);
    rules.switch_start = along_switch(force_field, start);
    const auto acting = std::ranges::find_if(force_field.pairs, &LennardJones::acts);
    if (!switches_force(shape) || acting == force_field.pairs.end()) return;
    std::ranges::copy(force_switch_constants(shape, start, acting->cutoff, 12),
                      rules.constants + kernels::SWITCHED_REPULSION);
    std::ranges::copy(force_switch_constants(shape, start, acting->cutoff, 6),
                      rules.constants + kernels::SWITCHED_ATTRACTION);
}

}  // namespace

kernels::ReactionField reaction_field_of(const Coulomb& coulomb) {
    // `strength` is (e - 1) / (2 e + 1) for the ratio e of the dielectric constants beyond and within the cutoff, in a
    // form that also holds for a conductor, whose e is infinite.
    const double inverse_ratio = coulomb.permittivity / coulomb.dielectric;
    const double strength = (1 - inverse_ratio) / (2 + inverse_ratio);
    return {strength / std::pow(coulomb.cutoff, 3), (1 + strength) / coulomb.cutoff, coulomb.cutoff * coulomb.cutoff};
}

kernels::LennardJonesTerms lennard_jones_terms(const ForceField& force_field, const LennardJones& pair) {
    if (!pair.acts()) return {};
    const double sigma6 = std::pow(pair.sigma, 6);
    return {
        .repulsion = 48 * pair.epsilon * sigma6 * sigma6,
        .attraction = 24 * pair.epsilon * sigma6 * pair.attraction,
        .cutoff_squared = std::min(pair.cutoff * pair.cutoff, std::numeric_limits<double>::max()),
        .switch_rate = 1 / (along_switch(force_field, pair.cutoff) -
                            along_switch(force_field, force_field.switch_distance.value_or(0))),
    };
}

std::vector<kernels::LennardJonesTerms> lennard_jones_table(const ForceField& force_field) {
    std::vector<kernels::LennardJonesTerms> table;
    table.reserve(force_field.pairs.size());
    for (const LennardJones& pair : force_field.pairs) table.push_back(lennard_jones_terms(force_field, pair));
    for (const auto& [types, spline] : force_field.splines) {
        const auto [a, b] = types;
        const kernels::LennardJonesTerms terms = append_spline(spline, table);
        table[a * force_field.type_count() + b] = table[b * force_field.type_count() + a] = terms;
    }
    return table;
}

kernels::PairRules pair_rules(const ForceField& force_field) {
    kernels::PairRules rules{};
    rules.type_count = force_field.type_count();
    if (force_field.switch_distance) set_switch(rules, force_field, *force_field.switch_distance);
    rules.shift = force_field.shift ? 1 : 0;
    rules.tabulated = !force_field.splines.empty();
    if (force_field.coulomb.method != CoulombMethod::none) set_correction(rules, force_field.coulomb);
    std::ranges::copy(rules.constants, rules.constants_fp32);
    return rules;
}

}  // namespace quadrel::md

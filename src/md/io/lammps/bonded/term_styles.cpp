#include "md/io/lammps/bonded/term_styles.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

using std::numbers::pi;

/// Hands out the words of a row one by one, as numbers in the run's units.
class Coefficients {
public:
    Coefficients(std::span<const std::string_view> words, const LammpsUnits& units, const Place& place,
                 std::string usage)
        : words_(words), units_(units), place_(place), usage_(std::move(usage)) {}

    double number() {
        if (is_done()) fail_count();
        const std::optional<double> value = parse_real(words_[next_++]);
        if (!value) reject("a number");
        return *value;
    }
    double energy() { return units_.energy * number(); }
    double length() { return units_.length * number(); }
    double inverse_length() { return number() / units_.length; }
    double angle() { return pi / 180 * number(); }
    double stiffness() { return energy() / (units_.length * units_.length); }

    int whole(int least, int most) {
        const double value = number();
        if (value != std::floor(value) || value < least || value > most) {
            reject(fmt::format("a whole number from {} to {}", least, most));
        }
        return static_cast<int>(value);
    }

    double fraction() {
        const double value = number();
        if (value < 0 || value > 1) reject("from 0 to 1");
        return value;
    }

    /// The phase that turns 1 + cos into 1 + d cos.
    double phase_of_sign() {
        const double sign = number();
        if (std::abs(sign) != 1) reject("1 or -1");
        return sign > 0 ? 0 : pi;
    }

    [[nodiscard]] bool is_done() const { return next_ == words_.size(); }
    void skip_rest() { next_ = words_.size(); }

    [[noreturn]] void fail_count() const {
        place_.fail(fmt::format("{}, but there are {} numbers", usage_, words_.size()));
    }

private:
    [[noreturn]] void reject(std::string_view wanted) const {
        place_.fail(fmt::format("{}; number {} must be {}, not {}", usage_, next_, wanted, quote(words_[next_ - 1])));
    }

    std::span<const std::string_view> words_;
    const LammpsUnits& units_;
    const Place& place_;
    std::string usage_;
    std::size_t next_ = 0;
};

// LAMMPS's harmonic terms are K x^2, with no factor of a half. Braces take their numbers from left to right.

void harmonic_bond(Coefficients& next, TermType& type) {
    type.terms.bonds = {{{0, 1}, 2 * next.stiffness(), next.length()}};
    type.rest = type.terms.bonds[0].length;
}

/// D (1 - exp(-alpha (r - r0)))^2.
void morse_bond(Coefficients& next, TermType& type) {
    const double depth = next.energy();
    const double steepness = next.inverse_length();
    type.rest = next.length();
    type.terms.bonds = {{.atoms = {0, 1},
                         .stiffness = 2 * depth * steepness * steepness,
                         .length = *type.rest,
                         .steepness = steepness}};
}

void fene_bond(Coefficients& next, TermType& type) {
    type.terms.fene_bonds = {{{0, 1}, next.stiffness(), next.length(), next.energy(), next.length()}};
}

/// It has no force, but it still ties a molecule together.
void zero_bond(Coefficients& next, TermType& type) {
    if (!next.is_done()) type.rest = next.length();
    type.terms.bonds = {{{0, 1}, 0, type.rest.value_or(0)}};
    next.skip_rest();
}

void harmonic_angle(Coefficients& next, TermType& type) {
    type.terms.angles = {{{0, 1, 2}, 2 * next.energy(), next.angle()}};
    type.rest = type.terms.angles[0].angle;
}

void charmm_angle(Coefficients& next, TermType& type) {
    harmonic_angle(next, type);
    const HarmonicBond spring{{0, 2}, 2 * next.stiffness(), next.length()};
    if (spring.stiffness != 0) type.terms.urey_bradleys = {spring};
}

/// K (1 + cos theta).
void cosine_angle(Coefficients& next, TermType& type) {
    const double k = next.energy();
    type.terms.cosine_angles = {{{0, 1, 2}, {k, k, 0}}};
}

/// K (cos theta - cos theta0)^2.
void cosine_squared_angle(Coefficients& next, TermType& type) {
    const double k = next.energy();
    type.rest = next.angle();
    const double cosine = std::cos(*type.rest);
    type.terms.cosine_angles = {{{0, 1, 2}, {k * cosine * cosine, -2 * k * cosine, k}}};
}

void zero_angle(Coefficients& next, TermType& type) {
    if (!next.is_done()) type.rest = next.angle();
    if (type.rest) type.terms.angles = {{{0, 1, 2}, 0, *type.rest}};
    next.skip_rest();
}

void add_torsion(TermType& type, double amplitude, int periodicity, double phase) {
    if (amplitude != 0) type.terms.torsions.push_back({{0, 1, 2, 3}, amplitude, periodicity, phase});
}

/// K (1 + d cos(n phi)).
void signed_torsion(Coefficients& next, TermType& type) {
    const double amplitude = next.energy();
    const double phase = next.phase_of_sign();
    add_torsion(type, amplitude, next.whole(0, max_periodicity), phase);
}

/// K (1 + cos(n phi - d)).
void phased_torsion(Coefficients& next, TermType& type) {
    const double amplitude = next.energy();
    const int periodicity = next.whole(0, max_periodicity);
    add_torsion(type, amplitude, periodicity, next.angle());
}

void charmm_dihedral(Coefficients& next, TermType& type) {
    phased_torsion(next, type);
    type.weight_14 = next.fraction();
}

void fourier_dihedral(Coefficients& next, TermType& type) {
    for (int left = next.whole(1, max_periodicity); left > 0; --left) phased_torsion(next, type);
}

/// The sum of Kn / 2 (1 + cos(n phi)), with a minus for even n.
void opls_dihedral(Coefficients& next, TermType& type) {
    for (int n = 1; n <= 4; ++n) add_torsion(type, next.energy() / 2, n, n % 2 == 0 ? pi : 0);
}

/// The sum of An cos^(n-1) phi, as a Fourier series. A torsion of periodicity 0 makes up the constant.
void multi_harmonic_dihedral(Coefficients& next, TermType& type) {
    const std::array a{next.energy(), next.energy(), next.energy(), next.energy(), next.energy()};
    const std::array series{a[1] + 3 * a[3] / 4, (a[2] + a[4]) / 2, a[3] / 4, a[4] / 8};
    double constant = a[0] + a[2] / 2 + 3 * a[4] / 8;
    for (int n = 1; const double amplitude : series) {
        add_torsion(type, amplitude, n++, 0);
        constant -= amplitude;
    }
    add_torsion(type, constant / 2, 0, 0);
}

/// K (chi - chi0)^2. LAMMPS finds chi from its cosine, so it lies from 0 to 180 degrees in either mirror image.
void harmonic_improper(Coefficients& next, TermType& type) {
    type.terms.impropers = {{{0, 1, 2, 3}, 2 * next.energy(), next.angle()}};
    type.terms.impropers[0].is_unsigned = true;
}

void no_torsion(Coefficients& next, TermType& /*type*/) {
    next.skip_rest();
}

struct TermStyle {
    std::string_view kind;
    std::string_view name;
    std::string_view coefficients;
    void (*read)(Coefficients&, TermType&);
};

constexpr std::array<TermStyle, 18> styles{{
    {"bond", "harmonic", "K and r0", harmonic_bond},
    {"bond", "fene", "K, R0, epsilon and sigma", fene_bond},
    {"bond", "morse", "D, alpha and r0", morse_bond},
    {"bond", "zero", "a length or nothing", zero_bond},
    {"angle", "harmonic", "K and theta0", harmonic_angle},
    {"angle", "charmm", "K, theta0, K_ub and r_ub", charmm_angle},
    {"angle", "cosine", "K", cosine_angle},
    {"angle", "cosine/squared", "K and theta0", cosine_squared_angle},
    {"angle", "zero", "an angle or nothing", zero_angle},
    {"dihedral", "harmonic", "K, d and n", signed_torsion},
    {"dihedral", "charmm", "K, n, d and a weight", charmm_dihedral},
    {"dihedral", "opls", "K1 to K4", opls_dihedral},
    {"dihedral", "multi/harmonic", "A1 to A5", multi_harmonic_dihedral},
    {"dihedral", "fourier", "a count m, and m times K, n and d", fourier_dihedral},
    {"dihedral", "zero", "nothing", no_torsion},
    {"improper", "harmonic", "K and chi0", harmonic_improper},
    {"improper", "cvff", "K, d and n", signed_torsion},
    {"improper", "zero", "nothing", no_torsion},
}};

const TermStyle& find_style(const TermKind& kind, std::string_view name, const Place& place) {
    const std::string lower = lower_case(name);
    Words known;
    for (const TermStyle& style : styles) {
        if (style.kind != kind.name) continue;
        if (style.name == without_accelerator(lower)) return style;
        known.push_back(style.name);
    }
    place.refuse(fmt::format("the {} style {}", kind.name, quote(name)), "it takes " + quote_list(known, "or"));
}

}  // namespace

std::string_view find_term_style(const TermKind& kind, std::string_view name, const Place& place) {
    return find_style(kind, name, place).name;
}

TermType parse_term_type(const TermKind& kind, std::string_view style, std::span<const std::string_view> words,
                         const LammpsUnits& units, const Place& place) {
    const TermStyle& found = find_style(kind, style, place);
    Coefficients coefficients(words, units, place,
                              fmt::format("the {} style {} takes {}", kind.name, found.name, found.coefficients));
    TermType type;
    found.read(coefficients, type);
    if (!coefficients.is_done()) coefficients.fail_count();
    return type;
}

}  // namespace quadrel::md

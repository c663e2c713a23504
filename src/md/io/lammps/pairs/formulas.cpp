// The formulas are those of LAMMPS's manual, under each pair style.
#include "md/io/lammps/pairs/formulas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace quadrel::md {
namespace {

using Numbers = std::span<const double>;

/// (sigma / r)^n - (sigma / r)^m
double power_gap(double sigma, double r, double n, double m) {
    return std::pow(sigma / r, n) - std::pow(sigma / r, m);
}

double lennard_jones_formula(Numbers c, double r, double /*cutoff*/) {
    return 4 * c[0] * power_gap(c[1], r, 12, 6);
}

/// Less the tangent at the cutoff, so that the energy and the force both end at zero.
double shifted_force_formula(Numbers c, double r, double cutoff) {
    const double slope = -24 * c[0] * (2 * std::pow(c[1] / cutoff, 12) - std::pow(c[1] / cutoff, 6)) / cutoff;
    return lennard_jones_formula(c, r, cutoff) - lennard_jones_formula(c, cutoff, cutoff) - (r - cutoff) * slope;
}

double morse_formula(Numbers c, double r, double /*cutoff*/) {
    const double decay = std::exp(-c[1] * (r - c[2]));
    return c[0] * decay * (decay - 2);
}

double mie_formula(Numbers c, double r, double /*cutoff*/) {
    const double n = c[2];
    const double m = c[3];
    return n / (n - m) * std::pow(n / m, m / (n - m)) * c[0] * power_gap(c[1], r, n, m);
}

double nm_formula(Numbers c, double r, double /*cutoff*/) {
    const double n = c[2];
    const double m = c[3];
    return c[0] / (n - m) * (m * std::pow(c[1] / r, n) - n * std::pow(c[1] / r, m));
}

/// Lennard-Jones matter integrated over a sphere of radius `a`, as a point at the distance `r` feels it, for a Hamaker
/// constant of 1.
double sphere_and_point(double a, double sigma, double r) {
    const double gap = r * r - a * a;
    const double x = a * a / (r * r);
    const double repulsion = std::pow(r * sigma / gap, 6) * (15 + x * (63 + x * (45 + 5 * x))) / 15;
    return 2.0 / 9 * std::pow(a * sigma / gap, 3) * (repulsion - 1);
}

/// The same over two spheres (Everaers and Ejtehadi, Phys. Rev. E 67, 041710).
double two_spheres(double a, double b, double sigma, double r) {
    const double outer = r * r - (a + b) * (a + b);
    const double inner = r * r - (a - b) * (a - b);
    const auto term = [r](double p, double q) {
        return (r * r + 7 * r * (p + q) + 6 * (p * p + 7 * p * q + q * q)) / std::pow(r + p + q, 7);
    };
    return std::pow(sigma, 6) / (37800 * r) * (term(-a, -b) + term(a, b) - term(a, -b) - term(-a, b)) -
           (2 * a * b / outer + 2 * a * b / inner + std::log(outer / inner)) / 6;
}

/// A diameter of 0 stands for a particle of the solvent.
double colloid_formula(Numbers c, double r, double /*cutoff*/) {
    const auto [smaller, larger] = std::minmax({c[2] / 2, c[3] / 2});
    if (r <= smaller + larger) return std::numeric_limits<double>::infinity();
    if (larger == 0) return c[0] / 36 * power_gap(c[1], r, 12, 6);
    return c[0] * (smaller == 0 ? sphere_and_point(larger, c[1], r) : two_spheres(smaller, larger, c[1], r));
}

using Mix = PairFormula::Mix;

constexpr auto pair_formulas = std::to_array<PairFormula>({
    {"lj/cut", "epsilon sigma", "", Mix::lennard_jones, lennard_jones_formula},
    {"lj/expand", "epsilon sigma delta", "", Mix::lennard_jones,
     [](Numbers c, double r, double cutoff) { return lennard_jones_formula(c, std::max(r - c[2], 0.0), cutoff); }},
    {"lj/smooth/linear", "epsilon sigma", "", Mix::lennard_jones, shifted_force_formula},
    {"lj96/cut", "epsilon sigma", "", Mix::lennard_jones,
     [](Numbers c, double r, double /*cutoff*/) { return 4 * c[0] * power_gap(c[1], r, 9, 6); }},
    {"mie/cut", "epsilon sigma gammaR gammaA", "", Mix::never, mie_formula},
    {"nm/cut", "E0 r0 n m", "", Mix::never, nm_formula},
    {"morse", "D0 alpha r0", "", Mix::never, morse_formula},
    {"buck", "A rho C", "", Mix::never,
     [](Numbers c, double r, double /*cutoff*/) { return c[0] * std::exp(-r / c[1]) - c[2] / std::pow(r, 6); }},
    {"born", "A rho sigma C D", "", Mix::never,
     [](Numbers c, double r, double /*cutoff*/) {
         return c[0] * std::exp((c[2] - r) / c[1]) - c[3] / std::pow(r, 6) + c[4] / std::pow(r, 8);
     }},
    {"yukawa", "A", "kappa", Mix::strength,
     [](Numbers c, double r, double /*cutoff*/) { return c[0] * std::exp(-c[1] * r) / r; }},
    {"colloid", "A sigma d1 d2", "", Mix::never, colloid_formula},
    {"soft", "A", "", Mix::strength,
     [](Numbers c, double r, double cutoff) { return c[0] * (1 + std::cos(std::numbers::pi * r / cutoff)); }},
    {"gauss", "A B", "", Mix::never,
     [](Numbers c, double r, double /*cutoff*/) { return -c[0] * std::exp(-c[1] * r * r); }},
});

}  // namespace

const PairFormula* find_pair_formula(std::string_view name) {
    const auto* found = std::ranges::find(pair_formulas, name, &PairFormula::name);
    return found != pair_formulas.end() ? found : nullptr;
}

std::vector<double> mix_coefficients(const PairFormula& formula, const StatedForces& rules, Numbers a, Numbers b) {
    if (formula.mixing == Mix::strength) return {std::sqrt(a[0] * b[0])};
    const StatedPair mixed = mix(rules, {a[1], a[0], {}, {}}, {b[1], b[0], {}, {}});
    std::vector coefficients{mixed.epsilon, mixed.sigma};
    if (a.size() > 2) coefficients.push_back((a[2] + b[2]) / 2);
    return coefficients;
}

}  // namespace quadrel::md

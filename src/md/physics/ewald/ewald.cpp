#include "md/physics/ewald/ewald.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/physics/ewald/ewald.kernel.h"
#include "md/physics/pair/pair_rules.kernel.h"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

/// The coefficient of the Chebyshev polynomial of this degree in the Ewald correction polynomial, by Gauss-Chebyshev
/// quadrature.
double chebyshev_term(double alpha, double cutoff, int degree) {
    constexpr int nodes = 64;
    double sum = 0;
    for (int node = 0; node < nodes; ++node) {
        const double angle = std::numbers::pi * (node + 0.5) / nodes;
        const double r2 = cutoff * cutoff * (std::cos(angle) + 1) / 2;
        sum += kernels::smooth_part(alpha, r2).force_over_r * std::cos(degree * angle);
    }
    return sum * (degree == 0 ? 1 : 2) / nodes;
}

/// The least even count from `wanted` up that has no prime factor above 7, which every FFT takes well.
int smooth_count(double wanted) {
    for (auto count = static_cast<int>(std::ceil(wanted));; ++count) {
        int rest = count;
        for (const int prime : {2, 3, 5, 7}) {
            while (rest % prime == 0) rest /= prime;
        }
        if (rest == 1 && count % 2 == 0) return count;
    }
}

}  // namespace

double ewald_splitting(const Coulomb& coulomb) {
    return std::sqrt(-std::log(coulomb.tolerance)) / coulomb.cutoff;
}

std::vector<double> ewald_correction(const Coulomb& coulomb) {
    const double alpha = ewald_splitting(coulomb);
    const double cutoff = coulomb.cutoff;
    // `jump` is the real-space force over r that the cutoff drops. The first term that a fit leaves out estimates its
    // error.
    const double jump = std::pow(cutoff, -3) - kernels::smooth_part(alpha, cutoff * cutoff).force_over_r;
    const bool short_will_do = std::abs(chebyshev_term(alpha, cutoff, kernels::SHORT_CORRECTION)) < jump / 50;
    const int length = short_will_do ? kernels::SHORT_CORRECTION : kernels::LONG_CORRECTION;

    // Converts the Chebyshev series to powers of u. `present` and `before` hold the coefficients of T(n) and T(n - 1),
    // and T(n + 1) = 2 u T(n) - T(n - 1), from T(0) = 1 and T(-1) = u.
    std::vector<double> correction(length);
    std::vector<double> present(length + 1);
    std::vector<double> before(length + 1);
    present[0] = before[1] = 1;
    for (int degree = 0; degree < length; ++degree) {
        const double term = chebyshev_term(alpha, cutoff, degree);
        for (int power = 0; power < length; ++power) correction[power] += term * present[power];
        for (int power = 0; power <= length; ++power) {
            before[power] = (power > 0 ? 2 * present[power - 1] : 0) - before[power];
        }
        std::swap(present, before);
    }
    return correction;
}

MeshSize choose_mesh(const Coulomb& coulomb, const Box& box) {
    // The mesh's error goes as (alpha spacing)^order. The factors 1.4 and 1.6 keep that error under half of the
    // cutoff's in water, and near the tolerance for molecules on a lattice, whose errors add up coherently.
    const bool is_tight = coulomb.tolerance < 1e-4;
    MeshSize mesh{{}, is_tight ? kernels::MOST_ORDER : kernels::USUAL_ORDER};
    const double spacing =
        (is_tight ? 1.4 : 1.6) * std::pow(coulomb.tolerance, 1.0 / mesh.order) / ewald_splitting(coulomb);

    Vec3 wanted;
    for (std::size_t axis = 0; axis < 3; ++axis) wanted[axis] = std::max(8.0, norm(box.vectors[axis]) / spacing);
    if (wanted.x * wanted.y * wanted.z > most_mesh_points) {
        throw InputError(
            fmt::format("PME would need a mesh of {:.0f} x {:.0f} x {:.0f} points, and the limit is {:.3g} in "
                        "all: use a longer cutoff, a looser tolerance or a smaller box",
                        wanted.x, wanted.y, wanted.z, most_mesh_points));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) mesh.points[axis] = smooth_count(wanted[axis]);
    return mesh;
}

}  // namespace quadrel::md

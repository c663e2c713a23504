#include "md/output/shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace quadrel::md {
namespace {

using Mat4 = std::array<std::array<double, 4>, 4>;

/// Of a symmetric matrix, by Jacobi's method: each rotation clears one element off the diagonal. It stays accurate
/// where eigenvalues coincide, as they do for atoms on a line, and converges so fast that a few sweeps reach round-off.
double largest_eigenvalue(Mat4 m) {
    constexpr int sweeps = 12;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t p = 0; p < 4; ++p) {
            for (std::size_t q = p + 1; q < 4; ++q) {
                if (m[p][q] == 0) continue;
                const double angle = std::atan(2 * m[p][q] / (m[q][q] - m[p][p])) / 2;
                const auto rotate = [c = std::cos(angle), s = std::sin(angle)](double& first, double& second) {
                    second = s * std::exchange(first, c * first - s * second) + c * second;
                };
                for (std::size_t k = 0; k < 4; ++k) rotate(m[k][p], m[k][q]);
                for (std::size_t k = 0; k < 4; ++k) rotate(m[p][k], m[q][k]);
            }
        }
    }
    return std::max({m[0][0], m[1][1], m[2][2], m[3][3]});
}

Vec3 mean_position(std::span<const Vec3> positions) {
    return std::accumulate(positions.begin(), positions.end(), Vec3{}) / static_cast<double>(positions.size());
}

}  // namespace

/// With a and b counted from their means, the sum of |R a - b|^2 is that of a^2 + b^2, less twice that of (R a) . b.
/// The most that a rotation R can make of the last is the largest eigenvalue of a 4 x 4 matrix (Horn, J. Opt. Soc. Am.
/// A 4, 629, 1987).
double least_rmsd(std::span<const Vec3> positions, std::span<const Vec3> reference) {
    const Vec3 centre = mean_position(positions);
    const Vec3 reference_centre = mean_position(reference);
    double squares = 0;
    Mat3 products{};  // the sum of a (x) b
    for (std::size_t k = 0; k < positions.size(); ++k) {
        const Vec3 a = positions[k] - centre;
        const Vec3 b = reference[k] - reference_centre;
        squares += dot(a, a) + dot(b, b);
        for (std::size_t axis = 0; axis < 3; ++axis) products[axis] += a[axis] * b;
    }
    const auto& [x, y, z] = products;
    const double overlap = largest_eigenvalue({{{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                                {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                                                {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}}});
    return std::sqrt(std::max(0.0, squares - 2 * overlap) / static_cast<double>(positions.size()));
}

double radius_of_gyration(std::span<const Vec3> positions, std::span<const double> masses) {
    const double total_mass = std::accumulate(masses.begin(), masses.end(), 0.0);
    Vec3 centre;
    for (std::size_t k = 0; k < positions.size(); ++k) centre += masses[k] / total_mass * positions[k];
    double moment = 0;
    for (std::size_t k = 0; k < positions.size(); ++k)
        moment += masses[k] * dot(positions[k] - centre, positions[k] - centre);
    return std::sqrt(moment / total_mass);
}

}  // namespace quadrel::md

#include "md/output/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "md/physics/variables/best_fit.kernel.h"

namespace quadrel::md {
namespace {

Vec3 mean_position(std::span<const Vec3> positions) {
    return std::accumulate(positions.begin(), positions.end(), Vec3{}) / static_cast<double>(positions.size());
}

}  // namespace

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
    const double overlap = kernels::best_fit(products[0], products[1], products[2]).overlap;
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

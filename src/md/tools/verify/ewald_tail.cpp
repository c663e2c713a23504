#include "md/tools/verify/ewald_tail.hpp"

#include <algorithm>
#include <cmath>

#include "md/physics/ewald/ewald.hpp"
#include "md/physics/ewald/ewald.kernel.h"

namespace quadrel::md {
namespace {

/// How far the tail is summed, in cutoffs. The terms there have fallen to the tolerance to the power of 2.25, and the
/// distance is less than the width of any box, which is at least two cutoffs.
constexpr double tail_reach = 1.5;

/// Calls `visit` with each image of a separation that may be shorter than `reach`, and whether it is the nearest.
void for_each_near_image(const Box& box, Vec3 widths, Vec3 fractions, double reach, const auto& visit) {
    Vec3 first;
    Vec3 last;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        first[axis] = std::ceil(-reach / widths[axis] - fractions[axis]);
        last[axis] = std::floor(reach / widths[axis] - fractions[axis]);
    }
    for (Vec3 laps = first; laps.x <= last.x; ++laps.x) {
        for (laps.y = first.y; laps.y <= last.y; ++laps.y) {
            for (laps.z = first.z; laps.z <= last.z; ++laps.z) {
                const Vec3 image = fractions + laps;
                visit(combine(box.vectors, image),
                      std::max({std::abs(image.x), std::abs(image.y), std::abs(image.z)}) <= 0.5);
            }
        }
    }
}

}  // namespace

EwaldTail::EwaldTail(const System& system, const std::vector<Vec3>& positions) : forces(system.size()) {
    const Coulomb& coulomb = system.force_field.coulomb;
    const double alpha = ewald_splitting(coulomb);
    const double reach = tail_reach * coulomb.cutoff;
    const Mat3 to_fractions = reciprocal(system.box.vectors);
    const Vec3 widths = system.box.widths();
    for (std::uint32_t i = 0; i < system.size(); ++i) {
        for (std::uint32_t j = 0; j < i; ++j) {
            const double charges = coulomb.constant * system.charges[i] * system.charges[j];
            if (charges == 0) continue;
            const Vec3 fractions = project(to_fractions, positions[i] - positions[j]);
            for_each_near_image(system.box, widths, fractions, reach, [&](Vec3 separation, bool is_nearest) {
                const double r = norm(separation);
                if (r < coulomb.cutoff || r > reach) return;
                if (is_nearest && std::ranges::binary_search(system.topology.exclusions, AtomIds<2>{j, i})) return;
                const auto smooth = kernels::smooth_part(alpha, r * r);
                const Vec3 force = charges * (1 / (r * r * r) - smooth.force_over_r) * separation;
                energy += charges * (1 / r - smooth.energy);
                forces[i] += force;
                forces[j] -= force;
                for (std::size_t axis = 0; axis < 3; ++axis) virial[axis] += separation[axis] * force;
            });
        }
    }
    for (const VirtualSite& site : system.topology.sites) forces[site.atoms[0]] = {};
}

}  // namespace quadrel::md

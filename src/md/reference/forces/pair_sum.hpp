#pragma once

#include <algorithm>
#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Calls `add(i, j, separation, part)` for each pair that is closer than `range` and not excluded, as `add_in_parts`
/// does. The separation is from j to i.
template <class Add>
void add_for_each_pair(const System& system, const std::vector<Vec3>& positions, double range, Evaluation& total,
                       Add add) {
    const Images images(system.box);
    const auto& exclusions = system.topology.exclusions;
    add_in_parts(total, range > 0 ? system.size() : 0, [&](std::uint32_t i, Evaluation& part) {
        auto next_excluded = std::ranges::lower_bound(exclusions, AtomIds<2>{i, i});
        for (std::uint32_t j = i + 1; j < system.size(); ++j) {
            if (next_excluded != exclusions.end() && (*next_excluded)[0] == i && (*next_excluded)[1] == j) {
                ++next_excluded;
                continue;
            }
            const Vec3 separation = images.nearest(positions[i] - positions[j]);
            if (dot(separation, separation) >= range * range) continue;
            add(i, j, separation, part);
        }
    });
}

/// The force field's pairs, weighted ones too. Under PME it leaves the charges of all others to `add_ewald_sum`.
void add_pairs(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

}  // namespace quadrel::md

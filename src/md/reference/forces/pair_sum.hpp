// The reference engine's non-bonded forces: a loop over all pairs, with no neighbour list.
#pragma once

#include <algorithm>
#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Calls `add(i, j, separation, part)` once for each pair whose nearest images are closer than `range`, unless the pair
/// is excluded. `separation` leads from j to i. The calls may come from several threads, so `add` must write only to
/// `part`, which `add_in_parts` then adds to `total`. The topology's exclusions must be sorted, with the lower id
/// first.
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

/// Adds the force field's pair interactions to `total`, those of weighted pairs included. Under PME, the Coulomb forces
/// of all but the weighted pairs are left to `add_ewald_sum`.
void add_pairs(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

}  // namespace quadrel::md

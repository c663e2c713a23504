#pragma once

#include <cstdint>
#include <vector>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Which atoms are hydrogen, and which form water, whatever they are called. The structure has its masses.
struct Hydrogens {
    Hydrogens(const Structure& structure, const Units& units);

    /// By the element. Where that is not known: a bonded atom as light as a hydrogen, with or without repartitioning.
    std::vector<bool> is_hydrogen;

    /// An oxygen and two hydrogens that have no other bond. A site counts as its first parent does.
    std::vector<bool> is_water;

    /// Each bond from a heavier atom, which is first, to a hydrogen.
    std::vector<AtomIds<2>> bonds;
};

/// Gives each bonded hydrogen the mass that `setting` states, at the cost of the atom that it is bonded to. Rigid
/// water and frozen atoms keep their masses.
void repartition_masses(const Setting& setting, const Hydrogens& hydrogens, Structure& structure);

}  // namespace quadrel::md

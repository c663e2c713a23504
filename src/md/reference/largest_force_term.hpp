#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// One term's force on one atom.
struct LargestForceTerm {
    enum class Kind { none, lennard_jones, table, coulomb, bonded, external };

    Kind kind = Kind::none;
    std::string_view name;             ///< of the term, for the user
    std::vector<std::uint32_t> atoms;  ///< of the term
    double force = 0;                  ///< infinite if it is not finite
    double distance = 0;               ///< of two atoms
};

/// The term that acts most strongly on any of `suspects`, or on a virtual site of theirs. The time is linear in the
/// size of the system. Under PME, charges count as two alone in space.
LargestForceTerm find_largest_force_term(const System& system, const Box& box, const std::vector<Vec3>& positions,
                                         std::vector<std::uint32_t> suspects);

}  // namespace quadrel::md

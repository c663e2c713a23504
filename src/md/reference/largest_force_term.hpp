// Finds the interaction behind a huge force, so that the message of a clash or a blow-up (run/diagnosis.hpp) can name
// it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// The force of one term on one atom. A term is a pair interaction, a bonded term, or the external forces.
struct LargestForceTerm {
    enum class Kind { none, lennard_jones, table, coulomb, bonded, external };

    Kind kind = Kind::none;
    std::string_view name;             ///< of the term, for the user
    std::vector<std::uint32_t> atoms;  ///< of the term
    double force = 0;                  ///< infinite if it is not finite
    double distance = 0;               ///< between the atoms, if the term has two
};

/// The term that exerts the largest force on any of the atoms with the ids `suspects`, or on a virtual site of which
/// one is a parent. The time for each suspect is linear in the size of the system. Under PME, a pair of charges counts
/// with its plain Coulomb force, with no periodic sum. The biases are those of this step, without any hills.
LargestForceTerm find_largest_force_term(const System& system, const Box& box, const std::vector<Vec3>& positions,
                                         std::vector<std::uint32_t> suspects, std::int64_t step = 0);

}  // namespace quadrel::md

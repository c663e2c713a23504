#pragma once

#include <array>
#include <span>
#include <string_view>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/bonded/term_table.hpp"

namespace quadrel::md {

/// The shares of the pair forces that atoms keep which are one, two and three bonds apart.
struct SpecialBonds {
    std::array<double, 3> lennard_jones{};
    std::array<double, 3> coulomb{};
    bool only_in_angles = false;     ///< a 1-3 pair that no angle or dihedral has keeps its whole force
    bool only_in_dihedrals = false;  ///< and a 1-4 pair that no dihedral has
};

/// From the words after special_bonds.
SpecialBonds parse_special_bonds(std::span<const std::string_view> words, const Place& place);

/// Adds the exclusions and weighted pairs to a structure that has its bonds.
void add_special_pairs(const SpecialBonds& special, const TermTable& angles, const TermTable& dihedrals,
                       Structure& structure);

}  // namespace quadrel::md

#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "md/io/lammps/bonded/molecules.hpp"

namespace quadrel::md {

/// What a fix shake or rattle holds.
struct Shake {
    std::vector<bool> group;
    std::set<std::uint32_t> bond_types;
    std::set<std::uint32_t> angle_types;
    std::set<std::uint32_t> atom_types;
    std::set<double> masses;

    bool operator==(const Shake&) const = default;
};

/// From the words after the fix's style.
Shake parse_shake(std::span<const std::string_view> words, std::vector<bool> group, const LammpsMolecules& molecules,
                  const Structure& structure, const LammpsUnits& units, const Place& place);

/// Adds the constraints to the structure's topology.
void add_constraints(const Stated<Shake>& shake, const LammpsMolecules& molecules, Structure& structure);

}  // namespace quadrel::md

#pragma once

#include <array>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/atoms.hpp"
#include "md/io/lammps/bonded/special_bonds.hpp"
#include "md/io/lammps/bonded/term_table.hpp"

namespace quadrel::md {

/// What a LAMMPS input and its data file say about molecules. Any command may still change it, so it becomes a
/// topology only at the end.
struct LammpsMolecules {
    LammpsIds ids;
    std::array<TermTable, 4> tables{TermTable(term_kinds[0]), TermTable(term_kinds[1]), TermTable(term_kinds[2]),
                                    TermTable(term_kinds[3])};
    SpecialBonds special_bonds;
    bool has_charmm_pairs = false;

    [[nodiscard]] const TermTable& bonds() const { return tables[0]; }
    [[nodiscard]] const TermTable& angles() const { return tables[1]; }
    [[nodiscard]] const TermTable& dihedrals() const { return tables[2]; }

    /// That of "bond", "angle" and so on; null for any other word.
    TermTable* find_table(std::string_view kind);
};

/// Gives the structure its topology and labels. Every table that has rows needs a style.
void build_molecules(const LammpsMolecules& molecules, const Place& place, Structure& structure);

}  // namespace quadrel::md

#pragma once

#include "md/io/gromacs/molecule_type.hpp"

namespace quadrel::md::gromacs {

/// What an .mdp does to every molecule.
struct MoleculeRules {
    std::string constraints = "none";  ///< or "h-bonds" or "all-bonds"
    double least_mass = 0;             ///< lighter atoms take the difference from the atom that they are bonded to
};

/// The terms of one molecule as grompp leaves them, with its atoms counted from 0. CMAP terms index `tables.maps()`.
/// This uses up the molecule's interactions, and may change its masses. Throws LineFault.
Topology make_terms(MoleculeType& molecule, const TypeTables& tables, const MoleculeRules& rules);

}  // namespace quadrel::md::gromacs

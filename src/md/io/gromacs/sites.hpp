// What grompp does about virtual sites: it works out the parameters that pdb2gmx leaves open, and drops the terms that
// the sites make pointless. The constructions are in the GROMACS reference manual, "Virtual interaction sites".
#pragma once

#include "md/io/gromacs/molecule_type.hpp"

namespace quadrel::md::gromacs {

/// Gives each site without parameters those that put it at the rest lengths and angles of its terms. Throws LineFault.
void derive_site_parameters(MoleculeType& molecule, const TypeTables& tables);

/// Drops the bonds, constraints, angles and dihedrals whose values the construction of a site has fixed.
void drop_terms_fixed_by_sites(MoleculeType& molecule);

/// From an interaction whose form `is_site`, and which has its parameters.
VirtualSite site_from(const Interaction& item);

}  // namespace quadrel::md::gromacs

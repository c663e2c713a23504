#pragma once

#include <vector>

#include "md/model/labels.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

/// For each residue, whether it is part of a protein. A common amino acid or cap is known by its name. A modified or
/// unnatural one is known by its backbone: atoms N, CA and C that are bonded in a row, with a peptide bond to another
/// residue. So is whatever stands in the chain between two others, such as a chromophore. A cofactor with such atoms
/// and no peptide bond, such as SAM, is not. In a system with no bonds, the names N, CA, C and O must do.
std::vector<bool> find_protein_residues(const Labels& labels, const Topology& topology);

}  // namespace quadrel::md

// The residues that the selections `nucleic`, `lipid` and `ions` take. amino_acids.hpp has those of `protein`.
#pragma once

#include <vector>

#include "md/model/labels.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

/// For each residue, whether it is part of DNA or RNA. A common nucleotide is known by its name, and a modified one by
/// its sugar's atom C1' and a bond to a common one. So a cofactor such as ATP is not.
std::vector<bool> find_nucleic_residues(const Labels& labels, const Topology& topology);

/// For each residue, whether it is a lipid or a sterol, or a head or a tail of one, by the names of CHARMM and Amber.
std::vector<bool> find_lipid_residues(const Labels& labels);

/// The molecules that have such a residue.
std::size_t count_lipids(const Labels& labels, const Topology& topology);

/// Fewer are ligands or a micelle.
inline constexpr std::size_t fewest_lipids_of_a_membrane = 16;

/// For each atom, whether it has a charge, no bond, and if there are labels a residue to itself.
std::vector<bool> find_ions(const Labels& labels, const Topology& topology, const std::vector<double>& charges);

}  // namespace quadrel::md

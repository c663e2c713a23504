// Forms of bonded terms that several formats have, rewritten as the topology's own.
#pragma once

#include <array>
#include <numbers>
#include <span>
#include <vector>

#include "md/model/topology.hpp"

namespace quadrel::md {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

/// Ryckaert and Bellemans' sum of c_n cos^n(phi - pi), as a sum of a_n (1 + cos(n phi)).
void add_ryckaert_bellemans(AtomIds<4> atoms, const std::array<double, 6>& c, Imaging imaging,
                            std::vector<PeriodicTorsion>& torsions);

/// Why a CMAP grid of this size cannot be read; null if it can.
const char* fault_of_map_size(std::int64_t size);

/// A CMAP as Amber, CHARMM and GROMACS list it: from -180 degrees, with psi running fastest. `unit` converts the
/// energies.
CorrectionMap map_from_grid(std::span<const double> grid, std::size_t size, double unit);

/// The pairs of atoms that are up to `most_bonds` apart in the graph of `bonds`, by the shortest way. The first list
/// has those that are one bond apart, and so on. Throws LineFault if an atom has over `most_excluded` such partners.
std::vector<std::vector<AtomIds<2>>> pairs_by_bonds(const std::vector<AtomIds<2>>& bonds, std::size_t atoms,
                                                    std::size_t most_bonds);

inline constexpr std::size_t most_excluded = 1000;

}  // namespace quadrel::md

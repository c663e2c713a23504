#pragma once

#include <vector>

#include "md/io/amber/sections.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

/// A row of a list of bonds, angles or torsions.
template <std::size_t count>
struct AmberTerm {
    AtomIds<count> atoms{};
    std::uint32_t kind = 0;  ///< an index into the sections of parameters
    bool is_marked = false;  ///< by a minus sign: a torsion whose ends are no 1-4 pair, or one that is counted already
};

/// With hydrogen, and then without.
std::vector<AmberTerm<4>> amber_torsions(const AmberSections& sections);

/// Adds the bonds, angles, torsions and CMAP terms, and chamber's Urey-Bradley terms and impropers.
void read_amber_terms(const AmberSections& sections, Topology& topology);

}  // namespace quadrel::md

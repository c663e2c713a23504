#pragma once

#include <vector>

#include "md/model/labels.hpp"

namespace quadrel::md {

/// Gives an element to each atom that has none, by its name; one that fits no element keeps zero. `indents` has, for
/// each atom, the blanks before its name in columns 13 to 16. The PDB format puts the symbol into columns 13 and 14,
/// right-justified, so " CA " is a carbon and "CA  " calcium. Returns whether any atom got one.
bool guess_pdb_elements(Labels& labels, const std::vector<std::uint8_t>& indents);

}  // namespace quadrel::md

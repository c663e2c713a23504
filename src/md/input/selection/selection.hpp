#pragma once

#include <cstdint>
#include <vector>

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The atoms that a text such as "protein and not hydrogen" or "name CA C N and resid 5:20" picks, by rising id.
/// Those without a mass are left out. Throws InputError for a faulty text, or if none is left. Their number
/// goes into `structure.notes`.
std::vector<std::uint32_t> select_atoms(const Setting& text, Structure& structure, const Hydrogens& hydrogens);

}  // namespace quadrel::md

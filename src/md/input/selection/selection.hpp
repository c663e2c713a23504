#pragma once

#include <cstdint>
#include <vector>

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// What a selection does with virtual sites and frozen atoms.
enum class Massless { left_out, included };

/// Where the order of the atoms matters, a text such as "atom 9 5" is refused, since they would come as 5 and 9.
enum class Order { any, matters };

/// The atoms that a text such as "protein and not hydrogen" or "name CA C N and resid 5:20" picks, by rising id.
/// Throws InputError for a faulty text, or if there are none. Their number goes into `structure.notes`.
std::vector<std::uint32_t> select_atoms(const Setting& text, Structure& structure, const Hydrogens& hydrogens,
                                        Massless massless, Order order = Order::any);

}  // namespace quadrel::md

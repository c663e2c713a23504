#pragma once

#include <cstdint>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// A periodic cube of rigid water, with its force field: molecules on a grid, turned at random.
Structure build_water(const Setting& table, const Units& units, std::uint64_t seed);

}  // namespace quadrel::md

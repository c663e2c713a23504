// The accounts of excess.kernel.h as a snapshot holds them, between two steps.
#pragma once

#include <span>
#include <vector>

#include "md/model/snapshot.hpp"
#include "md/physics/collision/excess.kernel.h"

namespace quadrel::md {

std::vector<ExcessRow> rows_of(const std::vector<kernels::Excess>& excesses);

/// An account for each mass. With no rows, nobody owes anything.
std::vector<kernels::Excess> excesses_of(const std::vector<ExcessRow>& rows, std::span<const double> masses);

/// Whether a row from a file has finite numbers, and a partner that is in the system.
bool is_sound(const ExcessRow& row, const System& system);

}  // namespace quadrel::md

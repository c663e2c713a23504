#pragma once

#include <vector>

#include "comm/communicator.hpp"
#include "md/engine/core/totals.kernel.h"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// Adds up what the measuring kernels have left on all ranks.
Measurement add_up(comm::Communicator& communicator, const std::vector<kernels::Sums>& sums,
                   const std::vector<kernels::Totals>& totals);

}  // namespace quadrel::md

#pragma once

#include <vector>

#include "comm/communicator.hpp"
#include "md/engine/core/totals.kernel.h"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// Makes one Measurement of the partial sums that the measuring kernels have left: `sums` from the pair kernels, and
/// `totals` from those of a molecular system. It ends in an allreduce, so all ranks must call it together.
Measurement add_up(comm::Communicator& communicator, const std::vector<kernels::Sums>& sums,
                   const std::vector<kernels::Totals>& totals);

}  // namespace quadrel::md

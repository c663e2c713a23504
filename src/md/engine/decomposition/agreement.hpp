// What the ranks of a domain decomposition must agree on, so that all take the same decisions. Every rank must call
// these functions together. On a single rank they change nothing.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "md/engine/core/atoms.kernel.h"
#include "md/engine/neighbour/distributed_positions.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Merges the ranks' step controls in one allreduce, so that the stale lists, overflows and errors that any rank has
/// reported hold for all. Other work may go on between `start` and `finish`.
class Agreement {
public:
    explicit Agreement(comm::Communicator& communicator) : communicator_(communicator) {}

    void start(kernels::StepControl own);
    void finish() { communicator_.wait(ticket_); }

    /// `control`, with all that any rank had reported at the start.
    [[nodiscard]] kernels::StepControl merged_into(kernels::StepControl control) const;

private:
    comm::Communicator& communicator_;
    comm::Ticket ticket_ = 0;
    std::vector<std::int64_t> own_;
    std::vector<std::int64_t> minima_;
};

/// The traits of all ranks' devices as those of one, for a plan that suits each: the least of every limit, with the
/// compute units multiplied by the number of ranks.
device::Traits common_traits(comm::Communicator& communicator, device::Traits own);

/// Throws InputError, with the largest number of ranks that would do, if there are more ranks than atoms, or if domains
/// would be narrower than the range of the forces or the largest hard core.
void require_room_for_ranks(const System& system, const DistributedPositions& all_positions);

}  // namespace quadrel::md

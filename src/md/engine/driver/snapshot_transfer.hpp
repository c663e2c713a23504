// Moves snapshots between the first rank and all ranks, a piece at a time. A rank's share of a per-atom array is the
// range of ids that Communicator::share_of gives it. All ranks must call these together.
#pragma once

#include "comm/communicator.hpp"
#include "md/model/held_snapshot.hpp"

namespace quadrel::md {

/// Puts the piece `ids` of an array of so many `atoms` into the first rank's `piece`. Each rank gives its `share`.
void gather_piece(comm::Communicator& communicator, const PiecewiseArray& share, std::size_t atoms, IdRange ids,
                  void* piece);

/// Returns this rank's share of the snapshot of so many `atoms` that the first rank gives.
Snapshot scatter_snapshot(comm::Communicator& communicator, const HeldSnapshot& held, std::size_t atoms);

}  // namespace quadrel::md

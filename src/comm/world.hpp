#pragma once

#include <exception>
#include <memory>

#include "comm/communicator.hpp"

namespace quadrel::comm {

/// The processes that a launcher has started. Its destruction ends MPI, and waits for all ranks to do the same.
class WorldCommunicator : public Communicator {
public:
    /// On any rank but the first: hands an error to the first rank, which throws it, and waits to be ended.
    [[noreturn]] virtual void hand_over(const std::exception& error) = 0;

    /// Ends every rank. The launcher exits with this status.
    [[noreturn]] virtual void abort(int status) = 0;
};

/// For messages about ranks that were not meant to work together.
inline constexpr const char* how_to_run_apart =
    "to run each task on its own, give --no-mpi, or set QUADREL_MPI=off in the environment";

/// As the launcher's environment says; 1 with no launcher, or with QUADREL_MPI=off. Throws InputError if that
/// variable is neither on nor off.
int launched_ranks();

/// Loads and starts MPI. Throws InputError if it is missing, or does not suit the launcher.
std::unique_ptr<WorldCommunicator> start_world();

/// Needs every rank of the group.
NodeShare find_node_share(Communicator& communicator);

}  // namespace quadrel::comm

// Finding out whether a launcher, such as mpirun or srun, has started several ranks, and starting MPI for them.
#pragma once

#include <exception>
#include <memory>

#include "comm/communicator.hpp"

namespace quadrel::comm {

/// The communicator of all processes that a launcher has started. Its destruction finalises MPI, and waits for all
/// ranks to do the same.
class WorldCommunicator : public Communicator {
public:
    /// On any rank but the first: hands an error to the first rank, which throws it, and waits to be ended.
    [[noreturn]] virtual void hand_over(const std::exception& error) = 0;

    /// Ends every rank. The launcher exits with this status.
    [[noreturn]] virtual void abort(int status) = 0;
};

/// The advice that ends an error message about tasks which may not have been meant to work together.
inline constexpr const char* how_to_run_apart =
    "to run each task on its own, give --no-mpi, or set QUADREL_MPI=off in the environment";

/// The number of ranks that the launcher's environment variables give; 1 with no launcher, or with QUADREL_MPI=off.
/// Throws InputError if QUADREL_MPI has a value that it cannot have.
int launched_ranks();

/// The families of MPI that a launcher may serve.
struct Families {
    bool open_mpi = false;
    bool mpich = false;
};

/// The one that QUADREL_MPI names, or else those that the launcher's environment variables suggest.
Families launcher_families();

/// Loads and starts MPI. Throws InputError if it is missing, or does not suit the launcher.
std::unique_ptr<WorldCommunicator> start_world();

/// Compares the ranks' host names and CPU affinities to find this rank's NodeShare. All ranks must call it together.
NodeShare find_node_share(Communicator& communicator);

}  // namespace quadrel::comm

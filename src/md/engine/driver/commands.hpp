// How the first rank drives the others. It runs the program as it would alone (input, stages, output), and broadcasts a
// Command before each thing that all ranks must do together. The other ranks wait for commands in a loop, in
// md/run/workers.cpp.
#pragma once

#include <cstdint>

#include "comm/exchange.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

enum class Operation {
    quit,
    read_input,
    start_engine,
    run_replicas,

    // The rest stand for the member functions of DistributedEngine with these names.
    set_dynamics,
    advance,
    centre_velocity,
    scale_velocities,
    scale_box,
    squeeze,
    set_state,
    hold_snapshot,
    hold_positions,
    restore_held,
    restore_shares,
    fetch,
    release,
    measure,
    forces,
    state,
    capture_positions,
};

struct Command {
    Operation operation = Operation::quit;
    std::int64_t steps = 0;  ///< the number to advance by
    Vec3 vector{};           ///< the factors of `scale_box`, or the shift of `scale_velocities`
    double factor = 0;       ///< of `scale_velocities`
    Dynamics dynamics{};
    std::int64_t claim = 0;  ///< the number of the held shares that it is about
    std::size_t array = 0;   ///< which of their arrays to fetch, in the order of the names
    IdRange ids{};           ///< the atoms to fetch
};

/// Sends a command from the first rank. It does nothing on the others, which have already received the command in
/// `await_command`; so all ranks can run the same code from here on.
inline void broadcast_command(comm::Communicator& communicator, Command command) {
    if (communicator.is_first()) comm::broadcast(communicator, command);
}

inline Command await_command(comm::Communicator& communicator) {
    Command command;
    comm::broadcast(communicator, command);
    return command;
}

}  // namespace quadrel::md

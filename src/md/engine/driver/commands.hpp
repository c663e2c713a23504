// The first rank runs the program as it would alone: input, stages, output. The others do what it orders.
#pragma once

#include <cstdint>

#include "comm/exchange.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

enum class Operation {
    quit,
    read_input,
    start_engine,

    // As in Engine.
    set_dynamics,
    advance,
    remove_com_motion,
    centre_velocity,
    scale_velocities,
    scale_box,
    set_state,
    snapshot,
    local_snapshot,
    restore,
    restore_local_snapshot,
    measure,
    forces,
    state,
    capture_positions,
};

struct Command {
    Operation operation = Operation::quit;
    std::int64_t steps = 0;
    Vec3 vector{};      ///< the factors of a stretch, or the shift of the velocities
    double factor = 0;  ///< of the velocities
    Dynamics dynamics{};
};

/// Does nothing on a rank that has just been given this order.
inline void broadcast_command(comm::Communicator& communicator, Command command) {
    if (communicator.is_first()) comm::broadcast(communicator, command);
}

inline Command await_command(comm::Communicator& communicator) {
    Command command;
    comm::broadcast(communicator, command);
    return command;
}

}  // namespace quadrel::md

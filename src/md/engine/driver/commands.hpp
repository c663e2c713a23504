// The first rank runs the program as it would alone: input, stages, output. The others do what it orders.
#pragma once

#include <cstdint>

#include "comm/exchange.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

enum class Verb {
    quit,
    read_input,
    start_engine,

    // As in Engine.
    set_dynamics,
    advance,
    remove_drift,
    centre_velocity,
    scale_velocities,
    stretch,
    set_state,
    snapshot,
    keepsake,
    restore,
    restore_keepsake,
    measure,
    forces,
    state,
    capture_positions,
};

struct Order {
    Verb verb = Verb::quit;
    std::int64_t steps = 0;
    Vec3 vector{};      ///< the factors of a stretch, or the shift of the velocities
    double factor = 0;  ///< of the velocities
    Dynamics dynamics{};
};

/// Does nothing on a rank that has just been given this order.
inline void give(ranks::Group& group, Order order) {
    if (group.is_first()) ranks::broadcast(group, order);
}

inline Order await_order(ranks::Group& group) {
    Order order;
    ranks::broadcast(group, order);
    return order;
}

}  // namespace quadrel::md

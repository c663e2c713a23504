#pragma once

#include <cstdint>
#include <functional>

#include "md/input/run_spec.hpp"
#include "md/protocol/log.hpp"

namespace quadrel::md {

/// How a minimisation ended.
struct Minimum {
    std::int64_t step = 0;
    std::int64_t iterations = 0;
    double largest_force = 0;  ///< on an atom, without what the constraints take up
    bool converged = false;
};

/// Called after each iteration. It may throw.
using Watch = std::function<void()>;

/// Takes the engine from `state`, which must be on the constraints, to a local minimum of the potential energy.
/// Velocities are turned to fit the constraints there, and keep their kinetic energy.
/// Throws RunError only if no point near the start has finite forces.
Minimum minimize(Engine& engine, const System& system, const Minimization& goal, State state, const Log& log,
                 const Watch& watch = {});

}  // namespace quadrel::md

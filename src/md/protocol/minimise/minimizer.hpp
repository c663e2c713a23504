#pragma once

#include <cstdint>
#include <functional>

#include "md/input/run_spec.hpp"
#include "md/model/engine.hpp"
#include "md/protocol/log.hpp"

namespace quadrel::md {

/// How a minimisation ended.
struct Minimum {
    std::int64_t step = 0;
    std::int64_t iterations = 0;
    double largest_force = 0;  ///< on an atom, without what the constraints take up
    bool converged = false;
};

/// Called after each iteration. It may throw to abandon the minimisation.
using Watch = std::function<void()>;

/// Takes the engine from `state`, which must satisfy the constraints, to a local minimum of the potential energy: by
/// steepest descent while atoms clash, and then by L-BFGS. Its arrays stay on the engine's device, if that offers a
/// MinimizerSpace. At the end the velocities are projected onto the constraints, and scaled to keep their kinetic
/// energy. Throws RunError only if no point near the start has finite forces.
Minimum minimize(Engine& engine, const System& system, const Minimization& goal, State state, const Log& log,
                 const Watch& watch = {});

}  // namespace quadrel::md

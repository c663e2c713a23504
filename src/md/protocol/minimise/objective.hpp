#pragma once

#include <optional>

#include "md/model/engine.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/protocol/minimise/lbfgs.hpp"

namespace quadrel::md {

/// The minimiser's objective function: the potential energy of an engine's system, over the positions that its
/// constraints allow. Each evaluation overwrites the engine's state.
class Objective {
public:
    struct Point {
        AtomVectors positions;
        AtomVectors forces;  ///< projected onto the constraints; zero for frozen atoms and virtual sites
        double energy = 0;
        double energy_size = 0;  ///< the sum of the terms' absolute values
        double largest_force = 0;
    };

    /// `engine` must outlive this.
    Objective(Engine& engine, System system);
    Objective(const Objective&) = delete;
    Objective& operator=(const Objective&) = delete;

    /// Puts the engine's atoms at `positions`. Throws RunError if the energy or a force is not finite there.
    Point visit(AtomVectors positions);

    /// The point `move` away from `from`, back on the constraints. None if they cannot be met, or a force is not
    /// finite.
    std::optional<Point> try_move(const AtomVectors& from, const AtomVectors& move);

    /// The part of `vectors` that the constraints allow at `positions`.
    [[nodiscard]] AtomVectors allowed_part(const AtomVectors& positions, AtomVectors vectors) const;

private:
    Engine& engine_;
    System system_;  ///< with all masses 1 or 0, so that projections are orthogonal
    ConstraintSolver constraint_solver_;
    State state_;
};

}  // namespace quadrel::md

#pragma once

#include <optional>

#include "md/model/engine.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/protocol/minimise/lbfgs.hpp"

namespace quadrel::md {

/// The potential energy of an engine's system over the positions that its constraints allow.
class Landscape {
public:
    struct Point {
        Field positions;
        Field forces;  ///< without what the constraints take up; zero for frozen atoms and sites
        double energy = 0;
        double energy_size = 0;  ///< the sum of the terms' absolute values
        double largest_force = 0;
    };

    /// `engine` must outlive this.
    Landscape(Engine& engine, System system);
    Landscape(const Landscape&) = delete;
    Landscape& operator=(const Landscape&) = delete;

    /// Puts the engine's atoms at `positions`. Throws RunError if the energy or a force is not finite there.
    Point visit(Field positions);

    /// The point `move` away from `from`, back on the constraints. None if they cannot be met, or a force is not
    /// finite.
    std::optional<Point> try_move(const Field& from, const Field& move);

    /// The part of `vectors` that the constraints allow at `positions`.
    [[nodiscard]] Field allowed_part(const Field& positions, Field vectors) const;

private:
    Engine& engine_;
    System system_;  ///< with all masses 1 or 0, so that projections are orthogonal
    Holonomics holonomics_;
    State state_;
};

}  // namespace quadrel::md

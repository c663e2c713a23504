#pragma once

#include <cstdint>
#include <optional>

#include "md/model/minimizer_space.hpp"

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

    /// `space` must outlive this and all its points. `step` is for messages.
    Objective(MinimizerSpace& space, std::int64_t step) : space_(space), step_(step) {}

    /// Puts the engine's atoms at `positions`. Throws RunError if the energy or a force is not finite there.
    [[nodiscard]] Point visit(const AtomVectors& positions) const;

    /// The point `move` away from `from`, back on the constraints. None if they cannot be met, or a force is not
    /// finite.
    [[nodiscard]] std::optional<Point> try_move(const AtomVectors& from, const AtomVectors& move) const;

private:
    MinimizerSpace& space_;
    std::int64_t step_;
};

}  // namespace quadrel::md

#include "md/protocol/minimise/objective.hpp"

#include <fmt/core.h>

#include <cmath>

#include "md/model/engine.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

Objective::Point Objective::visit(const AtomVectors& positions) const {
    Measurement sums;
    const AtomVectors forces = space_.allowed_part(positions, space_.forces_at(positions, sums));
    if (!std::isfinite(sums.potential() + space_.dot(forces, forces)))
        throw RunError(fmt::format("cannot minimise at step {}: the energy is not finite", step_));
    return {positions, forces, sums.potential(), sums.potential_size(), space_.longest(forces)};
}

std::optional<Objective::Point> Objective::try_move(const AtomVectors& from, const AtomVectors& move) const {
    const std::optional<AtomVectors> positions = space_.moved(from, move);
    try {
        return positions ? std::optional(visit(*positions)) : std::nullopt;
    } catch (const RunError&) {
        return std::nullopt;
    }
}

}  // namespace quadrel::md

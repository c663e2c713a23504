#include "md/protocol/minimise/objective.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

System with_unit_masses(System system) {
    for (double& mass : system.masses) mass = mass > 0 ? 1 : 0;
    return system;
}

}  // namespace

Objective::Objective(Engine& engine, System system)
    : engine_(engine),
      system_(with_unit_masses(std::move(system))),
      constraint_solver_(system_),
      state_{{}, AtomVectors(system_.size()), engine.step()} {}

Objective::Point Objective::visit(AtomVectors positions) {
    state_.positions = positions;
    engine_.set_state(state_);
    const Measurement sums = engine_.measure();
    AtomVectors forces = allowed_part(positions, engine_.forces());
    if (!std::isfinite(sums.potential() + dot(forces, forces))) {
        throw RunError(fmt::format("cannot minimise at step {}: the energy is not finite", state_.step));
    }
    const double largest_force = longest(forces);
    return {std::move(positions), std::move(forces), sums.potential(), sums.potential_size(), largest_force};
}

std::optional<Objective::Point> Objective::try_move(const AtomVectors& from, const AtomVectors& move) {
    AtomVectors positions = add(from, 1, move);
    if (constraint_solver_.constrain(engine_.box(), from, positions) != nullptr) return std::nullopt;
    try {
        return visit(std::move(positions));
    } catch (const RunError&) {
        return std::nullopt;
    }
}

AtomVectors Objective::allowed_part(const AtomVectors& positions, AtomVectors vectors) const {
    for (std::size_t id = 0; id < vectors.size(); ++id) {
        if (system_.masses[id] == 0) vectors[id] = {};
        if (system_.dimensions == 2) vectors[id].z = 0;
    }
    constraint_solver_.project(engine_.box(), positions, vectors);
    return vectors;
}

}  // namespace quadrel::md

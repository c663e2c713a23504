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

Landscape::Landscape(Engine& engine, System system)
    : engine_(engine),
      system_(with_unit_masses(std::move(system))),
      holonomics_(system_),
      state_{{}, Field(system_.size()), engine.step()} {}

Landscape::Point Landscape::visit(Field positions) {
    state_.positions = positions;
    engine_.set_state(state_);
    const Measurement sums = engine_.measure();
    Field forces = allowed_part(positions, engine_.forces());
    if (!std::isfinite(sums.potential() + dot(forces, forces))) {
        throw RunError(fmt::format("cannot minimise at step {}: the energy is not finite", state_.step));
    }
    const double size = std::abs(sums.lennard_jones) + std::abs(sums.coulomb) + std::abs(sums.bonded.total()) +
                        std::abs(sums.walls) + std::abs(sums.fields);
    const double largest_force = longest(forces);
    return {std::move(positions), std::move(forces), sums.potential(), size, largest_force};
}

std::optional<Landscape::Point> Landscape::try_move(const Field& from, const Field& move) {
    Field positions = add(from, 1, move);
    if (holonomics_.constrain(engine_.box(), from, positions) != nullptr) return std::nullopt;
    try {
        return visit(std::move(positions));
    } catch (const RunError&) {
        return std::nullopt;
    }
}

Field Landscape::allowed_part(const Field& positions, Field vectors) const {
    for (std::size_t id = 0; id < vectors.size(); ++id) {
        if (system_.masses[id] == 0) vectors[id] = {};
        if (system_.dimensions == 2) vectors[id].z = 0;
    }
    holonomics_.project(engine_.box(), positions, vectors);
    return vectors;
}

}  // namespace quadrel::md

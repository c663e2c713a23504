// States as the public API takes and gives them: x, y and z of each atom in turn.
#pragma once

#include <span>
#include <vector>

#include "md/protocol/stepper.hpp"

namespace quadrel::md {

std::vector<double> as_numbers(const std::vector<Vec3>& vectors);

/// The stepper's state, with whichever of the two arrays are not empty. Throws InputError for a wrong size.
State given_state(Stepper& stepper, std::span<const double> positions, std::span<const double> velocities);

/// Throws InputError if no run could start from `state`. New positions are first made to fit the topology's laps.
void check_given_state(const Stepper& stepper, bool has_new_positions, State& state);

}  // namespace quadrel::md

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "md/io/common/structure.hpp"
#include "quadrel/input.hpp"

// Arrays that a program gives in place of a file. Everything here throws InputError.
namespace quadrel::md {

/// From x, y and z of each of `count` atoms. `what` names one of the vectors.
std::vector<Vec3> given_vectors(std::span<const double> numbers, std::size_t count, std::string_view what,
                                const Place& place);

Structure structure_of(const Atoms& atoms);

/// Gives a system the positions, the velocities and any box of `atoms`.
void take_given_coordinates(Structure& structure, const Atoms& atoms, const Units& units);

}  // namespace quadrel::md

#pragma once

#include <span>

#include "base/place.hpp"
#include "md/model/box.hpp"

namespace quadrel::md {

/// A periodic box from the lengths a, b, c and the angles alpha, beta, gamma in degrees, with a along x and b in the
/// xy plane. Lengths that are all zero mean no box.
Box box_of_cell(Vec3 lengths, Vec3 degrees, const Place& place);

/// The same from three lengths, and then perhaps three angles.
Box box_of_numbers(std::span<const double> numbers, const Place& place);

}  // namespace quadrel::md

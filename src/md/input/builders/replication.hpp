#pragma once

#include <array>
#include <cstdint>

#include "base/setting.hpp"
#include "comm/communicator.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// How many copies along each box vector.
using Repeats = std::array<std::int64_t, 3>;

/// From an array with a count for each dimension.
Repeats read_repeats(const Setting& setting, int dimensions);

/// Repeats a structure along its box vectors. Each copy keeps the order of the atoms, and copies run fastest along the
/// first vector. Molecules are made whole first; the order of exclusions and constraints is not kept.
/// In a group, a rank makes only its share of the positions.
/// Throws InputError at `place`, before allocating anything, if the result would be too large.
void replicate(Structure& structure, const Repeats& repeats, const Place& place,
               const comm::Communicator& communicator = comm::Communicator::alone());

}  // namespace quadrel::md

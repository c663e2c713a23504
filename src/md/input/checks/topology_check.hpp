#pragma once

#include <span>

#include "md/io/common/structure.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Throws InputError at `file` unless the topology and labels of a structure are sound: every id is that of an atom,
/// every number is finite, and no site hangs on another. Then puts exclusions and constraints in order, with no
/// repeats.
void settle_topology(Structure& structure, const Place& file);

/// Throws InputError at `place` for molecules that the rest of the system, or their positions, rule out.
void check_molecules(const System& system, std::span<const Vec3> positions, const Place& place);

}  // namespace quadrel::md

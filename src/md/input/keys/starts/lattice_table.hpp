#pragma once

#include "base/setting.hpp"
#include "md/input/builders/replication.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The periodic crystal that `lattice` in [system] asks for. It is refused at once if `later_repeats`
/// of it would be too large. A rank gets only its share of the positions.
Structure build_lattice(const Setting& lattice, const Setting& run_file, int dimensions, const Repeats& later_repeats,
                        const comm::Communicator& group);

/// If the run file has walls, fits that crystal's box along its open axes so that the outer layers stand clear of a
/// wall at each face.
void make_room_for_walls(const Setting& lattice, const Setting& run_file, Structure& crystal);

}  // namespace quadrel::md

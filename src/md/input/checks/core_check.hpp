// Refuses the settings of hard cores that cannot be: of wells, of shaking walls, and of stages that change the box.
#pragma once

#include <span>

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// For the well between two types, in a system that has its cores.
void check_well(const System& system, std::array<std::uint32_t, 2> types, std::span<const WellStep> steps,
                const Place& place);

/// Refuses a start with an atom on the edges of several wells at once; see md/physics/collision/wells.kernel.h.
void check_edges(const System& system, std::span<const Vec3> positions, const Place& place);

/// `wall` is one of the system's.
void check_stroke(const Wall& wall, const System& system, const Place& place);

/// `setting` is the stage's `compress`. With `is_first`, no earlier stage has changed the box.
void check_compression(const Setting& setting, const Stage& stage, const System& system, bool is_first);

void check_core_barostat(const Place& place, const Barostat& barostat, const System& system);

}  // namespace quadrel::md

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "md/model/snapshot.hpp"
#include "md/physics/collision/events.kernel.h"

namespace quadrel::md {

/// The bits of `kernels::Laws::features` that a system needs.
std::uint32_t collision_features(const System& system);

/// Whether a bounce may leave part of its impulse for the end of the flight; see `kernels::bounce`. That part lies
/// along the impulse, which for rough spheres is not the line of centres, and so they defer none.
bool defers_impulses(const System& system);

/// The arrays behind a `kernels::WellTable`. Both are empty if the system has no wells.
struct WellArrays {
    explicit WellArrays(const System& system);

    std::uint32_t type_count;
    std::vector<kernels::Edge> edges;
    std::vector<std::uint32_t> starts;
};

/// The states with which the atoms from the id `first` up to `end` start.
std::vector<kernels::InternalState> first_internal_states(const System& system, std::size_t first, std::size_t end);

/// Writes them into the per-atom fields of a snapshot, and reads them from there.
void save_internal_states(const std::vector<kernels::InternalState>& states, AtomArrays& fields);
std::vector<kernels::InternalState> saved_internal_states(const AtomArrays& fields);

}  // namespace quadrel::md

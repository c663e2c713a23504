#include "md/physics/collision/laws.hpp"

#include <cmath>

namespace quadrel::md {

std::uint32_t collision_features(const System& system) {
    const auto bit_if = [](bool is_needed, std::uint32_t bit) { return is_needed ? bit : 0; };
    std::uint32_t features =
        bit_if(system.has_forces(), kernels::WITH_FORCES) | bit_if(system.has_rough_cores(), kernels::WITH_SPINS) |
        bit_if(!system.wells.empty(), kernels::WITH_WELLS) | bit_if(system.cores_may_grow, kernels::WITH_GROWTH);
    for (const Wall& wall : system.external_forces.walls)
        features |=
            bit_if(wall.amplitude != 0, kernels::WITH_SHAKING_WALLS) | bit_if(wall.kt > 0, kernels::WITH_THERMAL_WALLS);
    return features;
}

bool defers_impulses(const System& system) {
    return system.has_varying_forces() && !system.has_rough_cores();
}

WellArrays::WellArrays(const System& system)
    : type_count(static_cast<std::uint32_t>(system.force_field.type_names.size())) {
    if (system.wells.empty()) return;
    starts.push_back(0);
    for (std::uint32_t a = 0; a < type_count; ++a) {
        for (std::uint32_t b = 0; b < type_count; ++b) {
            for (const auto& [distance, energy] : system.well_between(a, b)) edges.push_back({distance, energy});
            starts.push_back(static_cast<std::uint32_t>(edges.size()));
        }
    }
}

std::vector<kernels::InternalState> first_internal_states(const System& system, std::size_t first, std::size_t end) {
    std::vector<kernels::InternalState> states;
    states.reserve(end - first);
    for (std::size_t id = first; id < end; ++id)
        states.push_back({system.spins.empty() ? Vec3{} : system.spins[id], NO_PARTNER, 0, 0});
    return states;
}

void save_internal_states(const std::vector<kernels::InternalState>& states, AtomArrays& fields) {
    std::vector<Vec3> spins;
    std::vector<CollisionNotes> notes;
    for (const kernels::InternalState& state : states) {
        spins.push_back(state.spin);
        notes.push_back({state.crossed_with == NO_PARTNER ? 0 : state.crossed_with + 1.0,
                         static_cast<double>(state.level), static_cast<double>(state.thermal_hits)});
    }
    fields[spin_field] = AtomArray::of(spins);
    fields[collision_notes_field] = AtomArray::of(notes);
}

std::vector<kernels::InternalState> saved_internal_states(const AtomArrays& fields) {
    const std::vector<Vec3> spins = records_of<Vec3>(fields, spin_field);
    std::vector<kernels::InternalState> states;
    states.reserve(spins.size());
    for (const auto& [partner, level, hits] : records_of<CollisionNotes>(fields, collision_notes_field)) {
        states.push_back({spins[states.size()], static_cast<std::uint32_t>(std::llround(partner) - 1),
                          static_cast<std::uint16_t>(std::llround(level)),
                          static_cast<std::uint16_t>(std::llround(hits))});
    }
    return states;
}

}  // namespace quadrel::md

#include "md/engine/neighbour/cpu_list/excluded_lanes.hpp"

#include <utility>

#include "md/engine/neighbour/grid.kernel.h"

namespace quadrel::kernels {
namespace {

constexpr uint no_slot = ~0U;
constexpr uint slots_ahead = 4;  ///< how far ahead `for_slot` prefetches

/// For each atom id, the head of the chain of its slots in the present halo; `next_slots_` has the links. The
/// destructor resets the used elements to `no_slot`, so the cost of a halo follows its slots and not the number of ids.
thread_local std::vector<uint> first_slots;

}  // namespace

ExcludedLanes::ExcludedLanes(const Atoms& atoms, std::span<const uint> entries, uint lanes_in_cluster,
                             EXCLUSION_PARAMETERS)
    : atoms_(atoms),
      entries_(entries),
      lanes_(lanes_in_cluster),
      pattern_numbers_(pattern_numbers),
      patterns_(patterns),
      partner_offsets_(partner_offsets),
      masks_(entries.size() / lanes_in_cluster) {
    if (atoms.system_params->molecular == 0) return;
    first_slots.resize(atoms.system_params->id_count, no_slot);
    next_slots_.resize(entries.size());
    for (uint slot = 0; slot < entries.size(); ++slot)
        next_slots_[slot] = std::exchange(first_slots[id_in(slot)], slot);
}

ExcludedLanes::~ExcludedLanes() {
    for (uint slot = 0; slot < next_slots_.size(); ++slot) first_slots[id_in(slot)] = no_slot;
}

inline uint ExcludedLanes::id_in(uint slot) const {
    return atoms_.tags[atom_in(entries_[slot])].id;
}

inline void ExcludedLanes::bar(uint slot) {
    masks_[slot / lanes_] |= 1U << slot % lanes_;
    touched_.push_back(slot / lanes_);
}

const std::uint16_t* ExcludedLanes::for_slot(uint own_slot) {
    // The ids of consecutive slots are scattered, so without a prefetch their pattern numbers would miss the cache.
    if (own_slot + slots_ahead < entries_.size()) __builtin_prefetch(pattern_numbers_ + id_in(own_slot + slots_ahead));

    for (const uint cluster : touched_) masks_[cluster] = 0;
    touched_.clear();
    const Excluded excluded = excluded_by(pattern_numbers_, patterns_, partner_offsets_, true, id_in(own_slot));
    for (uint k = 0; k < excluded.pattern.count; ++k) {
        for (uint slot = first_slots[partner_in(excluded, k)]; slot != no_slot; slot = next_slots_[slot]) bar(slot);
    }
    return masks_.data();
}

}  // namespace quadrel::kernels

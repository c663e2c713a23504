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
      partner_exclusion_ranges_(partner_exclusion_ranges),
      partner_ids_(partner_ids),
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

inline std::span<const uint> ExcludedLanes::partners_of(uint slot) const {
    const ExclusionRange& exclusion_range = partner_exclusion_ranges_[id_in(slot)];
    return {partner_ids_ + exclusion_range.first, exclusion_range.count};
}

const std::uint16_t* ExcludedLanes::for_slot(uint own_slot) {
    // The ids of consecutive slots are scattered, so without a prefetch the exclusion tables would miss the cache.
    if (own_slot + 2 * slots_ahead < entries_.size()) {
        __builtin_prefetch(partner_exclusion_ranges_ + id_in(own_slot + 2 * slots_ahead));
        __builtin_prefetch(partners_of(own_slot + slots_ahead).data());
    }

    for (const uint cluster : touched_) masks_[cluster] = 0;
    touched_.clear();
    for (const uint id : partners_of(own_slot)) {
        for (uint slot = first_slots[id]; slot != no_slot; slot = next_slots_[slot]) bar(slot);
    }
    return masks_.data();
}

}  // namespace quadrel::kernels

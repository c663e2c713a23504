#include "md/engine/tiles/barred_lanes.hpp"

#include <utility>

#include "md/engine/tiles/grid.h"

namespace quadrel::kernels {
namespace {

constexpr uint no_slot = ~0U;

/// By id. It is all `no_slot` between halos, so that a halo costs only as much as it has slots.
thread_local std::vector<uint> first_slots;

}  // namespace

BarredLanes::BarredLanes(const Atoms& atoms, std::span<const uint> entries, uint lanes_in_cluster, EXCLUSION_PARAMETERS)
    : atoms_(atoms),
      entries_(entries),
      lanes_(lanes_in_cluster),
      partner_starts_(partner_starts),
      partner_ids_(partner_ids),
      masks_(entries.size() / lanes_in_cluster) {
    if (atoms.world->molecular == 0) return;
    first_slots.resize(atoms.world->id_count, no_slot);
    next_slots_.resize(entries.size());
    for (uint slot = 0; slot < entries.size(); ++slot)
        next_slots_[slot] = std::exchange(first_slots[id_in(slot)], slot);
}

BarredLanes::~BarredLanes() {
    for (uint slot = 0; slot < next_slots_.size(); ++slot) first_slots[id_in(slot)] = no_slot;
}

uint BarredLanes::id_in(uint slot) const {
    return atoms_.tags[atom_in(entries_[slot])].id;
}

void BarredLanes::bar(uint slot) {
    masks_[slot / lanes_] |= 1U << slot % lanes_;
    touched_.push_back(slot / lanes_);
}

const std::uint16_t* BarredLanes::for_atom(uint atom, uint own_slot) {
    for (const uint cluster : touched_) masks_[cluster] = 0;
    touched_.clear();
    bar(own_slot);
    const Excluded excluded = excluded_by(partner_starts_, partner_ids_, !next_slots_.empty(), atoms_.tags[atom].id);
    for (const uint id : std::span(excluded.partner_ids + excluded.digest.first, excluded.digest.count)) {
        for (uint slot = first_slots[id]; slot != no_slot; slot = next_slots_[slot]) bar(slot);
    }
    return masks_.data();
}

}  // namespace quadrel::kernels

// Collisions across the faces of domains. A rank works out the paths of its own atoms. After each sweep it sends those
// that have changed to their ghosts, and so every rank sees the neighbours' paths as one rank alone would.
#pragma once

#include "md/engine/collisions/first_bounces.kernel.h"
#include "md/engine/collisions/sweeps.kernel.h"
#include "md/engine/decomposition/packing.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

BEGIN_KERNELS

typedef struct {
    Leg legs[MOST_LEGS];
    uint ghost;
    uint head;  // as in a Path
    uint version;
} PathMessage;

typedef struct {
    Impacts impacts;
    uint id;
} ImpactMessage;

// Of the sweep before the one at `next_slot`; for 0, that which opens a window.
FUNCTION uint sweep_before(Flight flight, uint next_slot) {
    return flight.sweeps + next_slot;
}

KERNEL void pack_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL const uint* cell_starts,
                       GLOBAL const GhostLink* links, uint link_count, uint next_slot, PACK_PARAMETERS(PathMessage)) {
    const Flight flight = FLIGHT;
    const uint sweep = sweep_before(flight, next_slot);
    if (!flight.active || (next_slot == 0 && sweep > 0)) return;
    FOR_EACH_ITEM (index, link_count) {
        const GhostLink link = links[index];
        const uint atom = original_of(link, cell_starts);
        const Version path = version_before(flight, atom, sweep + 1);
        const uint head = paths[atom].heads[path.index];
        if (head / 256 != sweep || head == 0) continue;

        const uint place = atomic_add(cursors + link.rank, 1);
        if (!is_filling) continue;
        for (uint leg = 0; leg < path.count; ++leg) records[place].legs[leg] = path.legs[leg];
        records[place].ghost = link.ghost;
        records[place].head = head;
        records[place].version = path.index;
    }
}

// A group to a letter.
GROUP_KERNEL(SWEEP_GROUP)
void unpack_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL PathMessage* records, uint count, uint next_slot) {
    const Flight flight = FLIGHT;
    for (uint index = group_index(); flight.active && index < count; index += group_count()) {
        GLOBAL PathMessage* message = records + index;
        const Version fresh = {message->legs, message->head % 256, message->version};
        FOR_EACH_IN_GROUP (leg, fresh.count) legs_of(flight, message->ghost, fresh.index)[leg] = fresh.legs[leg];
        if (thread_in_group() == 0) paths[message->ghost].heads[fresh.index] = message->head;
        if (next_slot > 0) {
            const Version old = version_before(flight, message->ghost, sweep_before(flight, next_slot));
            Change change = no_change();
            for (uint leg = 0; leg <= fresh.count; ++leg)
                change = or_change(change, old, leg, leg < fresh.count ? fresh.legs[leg] : no_leg());
            spread_change(flight, message->ghost, fresh, change, next_slot - 1);
        } else if (thread_in_group() == 0) {
            submit_for_check(flight, message->ghost, sphere_at_start(flight, message->ghost), fresh.legs[0]);
        }
    }
}

// An atom's record goes wherever the atom does.
KERNEL void pack_impacts(ATOM_PARAMETERS, LAYOUT_PARAMETERS, GLOBAL const Impacts* impacts,
                         GLOBAL const CellSlot* cell_slots, PACK_PARAMETERS(ImpactMessage)) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        FOR_EACH_NEIGHBOUR_RANK(neighbour_rank, cell_slots[atom].cell) {
            if (neighbour_rank == layout.rank) continue;
            const uint place = atomic_add(cursors + neighbour_rank, 1);
            const ImpactMessage message = {impacts[atoms.tags[atom].id], atoms.tags[atom].id};
            if (is_filling) records[place] = message;
        }
    }
}

KERNEL void unpack_impacts(GLOBAL Impacts* impacts, GLOBAL const ImpactMessage* records, uint count) {
    FOR_EACH_ITEM (index, count) impacts[records[index].id] = records[index].impacts;
}

END_KERNELS

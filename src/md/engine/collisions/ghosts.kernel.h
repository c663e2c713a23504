// Collisions under domain decomposition. A rank works out the paths of its own atoms only. After each sweep it sends
// the paths that have changed to the ranks that have ghosts of those atoms, and so every rank sees its contacts' paths
// as a single rank would.
#pragma once

#include "md/engine/collisions/first_bounces.kernel.h"
#include "md/engine/collisions/sweeps.kernel.h"
#include "md/engine/decomposition/packing.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

BEGIN_KERNELS

// A path on its way to a ghost.
typedef struct {
    Leg legs[MOST_LEGS];
    uint ghost;  // its local index on the receiving rank
    uint head;   // encoded like Path::heads
    uint version;
} PathMessage;

// The number of the sweep before the one at `next_slot`. Sweep 0 is find_bounces, which opens a window.
FUNCTION uint sweep_before(Flight flight, uint next_slot) {
    return flight.sweeps + next_slot;
}

// Packs each path that the last sweep wrote, once for each ghost of its atom.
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

        const uint record_index = atomic_add(cursors + link.rank, 1);
        if (!is_filling) continue;
        for (uint leg = 0; leg < path.count; ++leg) records[record_index].legs[leg] = path.legs[leg];
        records[record_index].ghost = link.ghost;
        records[record_index].head = head;
        records[record_index].version = path.index;
    }
}

// Stores the received paths as those of the ghosts, with a group of threads for each record. After a sweep, this queues
// the rank's own atoms that a change affects. At the opening of a window, it queues the ghost for check_bounces.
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

END_KERNELS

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
FUNCTION uint sweep_before(IN(Flight) flight, uint next_slot) {
    return flight.sweeps + next_slot;
}

// The aftermaths of its legs. They travel apart, so that a system without internal states sends none.
typedef struct {
    Aftermath aftermaths[MOST_LEGS];
    uint ghost;
    uint count;
    uint version;
} AftermathMessage;

// Whether the sweep before the one at `next_slot` wrote this version, which is the newest of the atom's path.
FUNCTION bool is_news(IN(Flight) flight, uint atom, Version path, uint next_slot) {
    const uint sweep = sweep_before(flight, next_slot);
    const uint head = flight.paths[atom].heads[path.index];
    return (next_slot > 0 || sweep == 0) && head / 256 == sweep && head != 0;
}

// Packs each path that the last sweep wrote, once for each ghost of its atom.
KERNEL void pack_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL const uint* cell_starts,
                       GLOBAL const GhostLink* links, uint link_count, uint next_slot, PACK_PARAMETERS(PathMessage)) {
    const Flight flight = FLIGHT;
    if (!flight.timing.is_due) return;
    FOR_EACH_ITEM (index, link_count) {
        const GhostLink link = links[index];
        const uint atom = original_of(link, cell_starts);
        const Version path = version_before(flight, atom, sweep_before(flight, next_slot) + 1);
        if (!is_news(flight, atom, path, next_slot)) continue;

        const uint place = atomic_add(cursors + link.rank, 1);
        if (!is_filling) continue;
        for (uint leg = 0; leg < path.count; ++leg) records[place].legs[leg] = path.legs[leg];
        records[place].ghost = link.ghost;
        records[place].head = paths[atom].heads[path.index];
        records[place].version = path.index;
    }
}

// Likewise for their aftermaths.
KERNEL void pack_aftermaths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL const uint* cell_starts,
                            GLOBAL const GhostLink* links, uint link_count, uint next_slot,
                            PACK_PARAMETERS(AftermathMessage)) {
    const Flight flight = FLIGHT;
    if (!flight.timing.is_due) return;
    FOR_EACH_ITEM (index, link_count) {
        const uint atom = original_of(links[index], cell_starts);
        const Version path = version_before(flight, atom, sweep_before(flight, next_slot) + 1);
        if (!is_news(flight, atom, path, next_slot)) continue;

        GLOBAL AftermathMessage* message = records + atomic_add(cursors + links[index].rank, 1);
        if (!is_filling) continue;
        for (uint leg = 0; leg < path.count; ++leg) message->aftermaths[leg] = *aftermath_of(flight, path.legs + leg);
        message->ghost = links[index].ghost;
        message->count = path.count;
        message->version = path.index;
    }
}

KERNEL void unpack_aftermaths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL const AftermathMessage* records, uint count) {
    const Flight flight = FLIGHT;
    FOR_EACH_ITEM (index, count) {
        GLOBAL const AftermathMessage* message = records + index;
        GLOBAL Aftermath* stored = aftermath_of(flight, legs_of(flight, message->ghost, message->version));
        for (uint leg = 0; leg < message->count; ++leg) stored[leg] = message->aftermaths[leg];
    }
}

// Stores the received paths as those of the ghosts, with a group of threads for each record. After a sweep, this queues
// the rank's own atoms that a change affects. At the opening of a window, it queues the ghost for check_bounces.
GROUP_KERNEL(SWEEP_GROUP)
void unpack_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL PathMessage* records, uint count, uint next_slot) {
    const Flight flight = FLIGHT;
    for (uint index = group_index(); flight.timing.is_due && index < count; index += group_count()) {
        GLOBAL PathMessage* message = records + index;
        const Version fresh = {message->legs, message->head % 256, message->version};
        FOR_EACH_IN_GROUP (leg, fresh.count) legs_of(flight, message->ghost, fresh.index)[leg] = fresh.legs[leg];
        if (thread_in_group() == 0) paths[message->ghost].heads[fresh.index] = message->head;
        if (next_slot > 0) {
            const Version old = version_before(flight, message->ghost, sweep_before(flight, next_slot));
            Change change = no_change();
            for (uint leg = 0; leg <= fresh.count; ++leg)
                change = or_change(change, old, leg, leg < fresh.count ? fresh.legs[leg] : no_leg());
            const Hull hull = hull_with_path(flight, message->ghost, fresh, change.leg);
            if (sweeps_use_hulls(flight) && thread_in_group() == 0) hulls[message->ghost].radius = hull.radius;
            const Suspects share = part_of_contacts(flight, message->ghost, thread_in_group(), group_size());
            spread_change(flight, share, hull, fresh, change, next_slot - 1);
        } else if (thread_in_group() == 0) {
            submit_for_check(flight, message->ghost, hulls[message->ghost], sphere_at_start(flight, message->ghost),
                             fresh.legs[0]);
        }
    }
}

END_KERNELS

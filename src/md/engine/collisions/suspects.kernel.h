// The hulls of paths, and the suspects that they pick: the few contacts that an atom may meet in this window.
//
// An atom's hull is centred on the middle of its straight flight. It holds every leg that the atom has had in any sweep
// of the window, each flown on to the window's end, and so it only ever grows. Other threads may read a hull while it
// grows, but they test only the legs of earlier sweeps, for which the old radius and the new are equally good.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

// Whether the sweeps use hulls, and so keep them up to date. On a GPU that pays only for the long lists and the many
// events of wells: on an H200 it makes the sweeps of the benchmark hs1m 23% slower.
FUNCTION bool sweeps_use_hulls(IN(Flight) flight) {
    return RUNS_ON_HOST || has(flight.laws, WITH_WELLS);
}

// The largest that a core of this radius gets in the window.
FUNCTION double swollen(IN(Flight) flight, double radius) {
    return max(1.0, scale_at(flight.laws.growth, flight.timing.length)) * radius;
}

// The hull of a sphere that stays on `leg` until the window ends.
FUNCTION Hull hull_of_leg(IN(Flight) flight, IN(Leg) leg, double radius) {
    const Vec3 half_way = (flight.timing.length - leg.time) / 2 * unpack(leg.velocity);
    return hull_around(unpack(leg.position) + half_way, swollen(flight, radius), sqrt(dot(half_way, half_way)));
}

// Widens a hull for a new leg. The leg's start lies on an earlier leg, so only its end can stick out.
FUNCTION Hull with_leg(IN(Flight) flight, Hull hull, double radius, IN(Leg) leg) {
    return holding(hull, position_at(leg, flight.timing.length), swollen(flight, radius));
}

// An atom's hull, widened for the legs of `path` from `first` on.
FUNCTION Hull hull_with_path(IN(Flight) flight, uint atom, Version path, uint first) {
    Hull hull = ALL_ZERO;
    if (!sweeps_use_hulls(flight)) return hull;
    hull = flight.hulls[atom];
    for (uint leg = first; leg < path.count; ++leg)
        hull = with_leg(flight, hull, class_on_path(flight, atom)->radius, path.legs[leg]);
    return hull;
}

// A search for the suspects among some of an atom's contacts, which it tests 32 at a time.
typedef struct ALIGNED(16) {
    uint atom;
    uint next;   // the index in its list of the first contact that is yet to be tested
    uint end;    // and of the one after the last
    uint found;  // bit k is set if contact `next - 32 + k` is a suspect that has not been taken yet
} Suspects;

// The search of one of `parts` equal parts of an atom's contacts.
FUNCTION Suspects part_of_contacts(IN(Flight) flight, uint atom, uint part, uint parts) {
    const uint count = flight.contact_counts[atom];
    const Suspects suspects = {atom, count * part / parts, count * (part + 1) / parts, 0};
    return suspects;
}

// Bit k is set if a sphere within the hull `own` may meet entry k of the chunk.
FUNCTION uint suspects_in_chunk(IN(Flight) flight, ContactChunk chunk, Hull own) {
    Quad others[HULLS_AT_ONCE];
    uint shift_codes = 0;  // stays zero if none is shifted
    UNROLLED
    for (uint k = 0; k < HULLS_AT_ONCE; ++k) {
        others[k] = quad_of(flight.hulls + atom_in(chunk.entries[k]));
        shift_codes |= chunk.entries[k] ^ (uint)UNSHIFTED << ATOM_BITS;
    }
    if (shift_codes >> ATOM_BITS != 0) {
        UNROLLED
        for (uint k = 0; k < HULLS_AT_ONCE; ++k)
            others[k] = shifted(others[k], unpack(flight.shifts[chunk.entries[k] >> ATOM_BITS]));
    }
    return overlaps(own, others) | (has(flight.laws, WITH_WELLS) ? near_edges(flight.rules.shell, own, others) : 0);
}

// Likewise for `count` of an atom's contacts, from the start of a chunk at `first`, with any bits after those. Each
// chunk is fetched while the hulls of the one before are on their way.
FUNCTION uint suspects_among(IN(Flight) flight, uint atom, uint first, uint count, Hull own) {
    uint found = 0;
    ContactChunk next = *chunk_of(flight, atom, first);
    uint done = 0;
    do {
        const ContactChunk chunk = next;
        if (done + HULLS_AT_ONCE < count) next = *chunk_of(flight, atom, first + done + HULLS_AT_ONCE);
        found |= suspects_in_chunk(flight, chunk, own) << done;
        done += HULLS_AT_ONCE;
    } while (done < count);
    return found;
}

FUNCTION uint lowest_bits(uint count) {
    return (uint)(((uint64)1 << count) - 1);
}

// The search of all of an atom's contacts, with the first 32 tested. The first chunk is fetched along with the length
// of the list, and not after it.
FUNCTION Suspects first_suspects(IN(Flight) flight, uint atom) {
    const uint end = flight.contact_counts[atom];
    const uint count = min(end, 32U);
    const Suspects suspects = {atom, 32, end,
                               suspects_among(flight, atom, 0, count, flight.hulls[atom]) & lowest_bits(count)};
    return suspects;
}

FUNCTION bool is_exhausted(Suspects suspects) {
    return suspects.found == 0 && suspects.next >= suspects.end;
}

// Goes on with a search until it has a contact that a sphere within the hull `own` may meet, and returns whether it has
// one. Unless the hulls are up to date, every contact is a suspect.
FUNCTION bool has_suspect(IN(Flight) flight, Suspects* suspects, Hull own, bool has_hulls) {
    while (suspects->found == 0 && suspects->next < suspects->end) {
        const uint skipped = suspects->next % HULLS_AT_ONCE;
        const uint first = suspects->next - skipped;
        const uint count = min(suspects->end - first, 32U);
        const uint in_share = lowest_bits(count) & ~lowest_bits(skipped);
        suspects->found = in_share & (has_hulls ? suspects_among(flight, suspects->atom, first, count, own) : ~0U);
        suspects->next = first + 32;
    }
    return suspects->found != 0;
}

// Returns the entry of a suspect that `has_suspect` has found, and strikes it off.
FUNCTION uint take_suspect(IN(Flight) flight, Suspects* suspects) {
    const uint bit = highest_bit(suspects->found);
    suspects->found ^= 1U << bit;
    return contact_of(flight, suspects->atom, suspects->next - 32 + bit);
}

END_KERNELS

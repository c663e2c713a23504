// What the pair kernels of a GPU share: a tile's halo in local memory, one pair's share of the sums, and a tile's
// total.
//
// Defines: STAGED, whether a halo fits in local memory; MOLECULAR, as World::molecular; TYPED, whether there are
// several types; SWITCHED, CHARGED and TABULATED, as in PairRules.
#pragma once

#include "md/engine/neighbour/lists.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

// An atom as its neighbours see it.
enum { SITE_X, SITE_Y, SITE_Z, SITE_CHARGE, SITE_TYPE = SITE_CHARGE + (CHARGED != 0), SITE_FIELDS = SITE_TYPE + TYPED };
typedef struct {
    real of[SITE_TYPE + 2];
} Site;

// A type's field holds the bits of an integer, since a GPU is slow to convert.
typedef union {
    real field;
    uint type;
} TypeField;

FUNCTION uint type_of(Site site) {
    const TypeField bits = {site.of[SITE_TYPE]};
    return bits.type;
}

FUNCTION Site site_for(Atoms atoms, Lists lists, Tile tile, uint entry) {
    const Vec3 offset = from_centre(atoms, lists, tile, entry);
    Site site = {{(real)offset.x, (real)offset.y, (real)offset.z}};
    if (CHARGED != 0) site.of[SITE_CHARGE] = (real)class_of(atoms, atom_in(entry)).charge;
    if (TYPED) {
        TypeField bits = {0};
        bits.type = class_of(atoms, atom_in(entry)).type;
        site.of[SITE_TYPE] = bits.field;
    }
    return site;
}

// In local memory a site's first 16 bytes lie together, which is the access that lists are ordered for. Each further
// field has an array of its own.
enum { FRONT_FIELDS = 16 / sizeof(real) };
typedef struct ALIGNED(16) {
    real of[FRONT_FIELDS];
} Front;

typedef struct {
    Tile tile;
    GLOBAL const uint* entries;
    LOCAL Front* fronts;
    LOCAL real* further_fields;
    uint capacity;
} HaloBuffer;

FUNCTION void put_site(HaloBuffer halo_buffer, uint slot, Site site) {
    Front front;
#pragma unroll
    for (int field = 0; field < FRONT_FIELDS; ++field) front.of[field] = site.of[field];
    halo_buffer.fronts[slot] = front;
#pragma unroll
    for (int field = FRONT_FIELDS; field < SITE_FIELDS; ++field) {
        halo_buffer.further_fields[(field - FRONT_FIELDS) * halo_buffer.capacity + slot] = site.of[field];
    }
}

FUNCTION Site get_site(HaloBuffer halo_buffer, uint slot) {
    const Front front = halo_buffer.fronts[slot];
    Site site = {{0}};
#pragma unroll
    for (int field = 0; field < FRONT_FIELDS; ++field) site.of[field] = front.of[field];
#pragma unroll
    for (int field = FRONT_FIELDS; field < SITE_FIELDS; ++field) {
        site.of[field] = halo_buffer.further_fields[(field - FRONT_FIELDS) * halo_buffer.capacity + slot];
    }
    return site;
}

FUNCTION HaloBuffer open_halo_buffer(Grid grid, Lists lists, LOCAL Front* memory) {
    const uint tile = grid.first_tile + group_index();
    const HaloBuffer halo_buffer = {lists.tiles[tile], halo_of(grid, lists, tile), memory,
                                    (LOCAL real*)(memory + grid.halo_capacity), grid.halo_capacity};
    return halo_buffer;
}

FUNCTION void fill_halo_buffer(Atoms atoms, Lists lists, HaloBuffer halo_buffer) {
    // A site takes two trips to memory, so several are under way at once.
    enum { AT_ONCE = 3 };
    for (uint first = thread_in_group(); STAGED && first < halo_buffer.tile.halo_size;
         first += AT_ONCE * group_size()) {
        Site sites[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; ++k) {
            const uint slot = min(first + k * group_size(), halo_buffer.tile.halo_size - 1);
            sites[k] = site_for(atoms, lists, halo_buffer.tile, halo_buffer.entries[slot]);
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; ++k) {
            if (first + k * group_size() < halo_buffer.tile.halo_size)
                put_site(halo_buffer, first + k * group_size(), sites[k]);
        }
    }
    sync_group();
}

FUNCTION Site site_in(Atoms atoms, Lists lists, HaloBuffer halo_buffer, uint slot) {
    return STAGED ? get_site(halo_buffer, slot) : site_for(atoms, lists, halo_buffer.tile, halo_buffer.entries[slot]);
}

// One atom's sums over its list. A caller that ignores `sums` does not pay for them.
typedef struct {
    real fx, fy, fz;
    real sums[SUM_KINETIC];
} PairAccumulator;

// They are the same already, but this way the compiler knows.
FUNCTION PairRules as_defined(PairRules rules) {
    rules.switched = SWITCHED;
    rules.charged = CHARGED;
    rules.tabulated = TABULATED;
    return rules;
}

typedef struct {
    real dx, dy, dz;
    real r2;
    real charges;
} Pair;

FUNCTION Pair pair_of(Site own, Site other) {
    const real dx = own.of[SITE_X] - other.of[SITE_X];
    const real dy = own.of[SITE_Y] - other.of[SITE_Y];
    const real dz = own.of[SITE_Z] - other.of[SITE_Z];
    const Pair pair = {dx, dy, dz, dx * dx + dy * dy + dz * dz, own.of[SITE_CHARGE] * other.of[SITE_CHARGE]};
    return pair;
}

FUNCTION void add_pair(PairAccumulator* accumulator, Pair pair, PairResult result) {
    accumulator->fx += result.force_over_r * pair.dx;
    accumulator->fy += result.force_over_r * pair.dy;
    accumulator->fz += result.force_over_r * pair.dz;
    ADD_PAIR_SUMS(accumulator->sums, result, pair.dx, pair.dy, pair.dz);
}

FUNCTION void scale_accumulator(PairAccumulator* accumulator, real factor) {
    accumulator->fx *= factor;
    accumulator->fy *= factor;
    accumulator->fz *= factor;
#pragma unroll
    for (int term = 0; term < SUM_KINETIC; ++term) accumulator->sums[term] *= factor;
}

FUNCTION void add_accumulator(Sums* sums, PairAccumulator accumulator) {
#pragma unroll
    for (int term = 0; term < SUM_KINETIC; ++term) sums->of[term] += accumulator.sums[term];
}

// Every thread of the group must call this. `shares` has SUMS_AT_ONCE terms for each, and may be the stage's memory.
FUNCTION void add_up_group(Sums sums, LOCAL double* shares, GLOBAL Sums* result) {
#pragma unroll
    for (int first = 0; first < SUM_COUNT; first += SUMS_AT_ONCE) {
        sync_group();
#pragma unroll
        for (int term = 0; term < SUMS_AT_ONCE; ++term) {
            shares[thread_in_group() * SUMS_AT_ONCE + term] = sums.of[min(first + term, SUM_COUNT - 1)];
        }
        sync_group();
        FOR_EACH_IN_GROUP (term, min((int)SUMS_AT_ONCE, SUM_COUNT - first)) {
            double total = 0;
            for (uint thread = 0; thread < group_size(); ++thread) total += shares[thread * SUMS_AT_ONCE + term];
            result->of[first + term] = total;
        }
    }
}

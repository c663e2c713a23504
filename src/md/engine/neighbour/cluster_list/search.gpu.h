// The neighbour search that makes cluster lists, whose layout is in cluster_list/i_clusters.kernel.h. A group of
// threads takes one tile and divides its atoms into i-clusters. Each warp then makes the list of one i-cluster at a
// time: its lanes test different slots of the tile halo, and ballots pack the hits into the list.
#pragma once

#include "kernel/warps.h"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/halo.gpu.h"

// Divides the tile's atoms into i-clusters, along a path that snakes through the tile's rows and layers, so that no
// i-cluster has atoms from two far ends. `cell_starts` begins at the tile's first cell.
FUNCTION void form_i_clusters(Grid grid, Lists lists, Halo halo, GLOBAL const uint* cell_starts) {
    GLOBAL ICluster* i_clusters = i_clusters_of(lists, halo.tile);
    const uint row_cells = grid.x.tile_cells;
    const uint layer_cells = row_cells * grid.y.tile_cells;
    FOR_EACH_IN_GROUP (cell, halo.tile.atom_count > 0 ? cells_in_tile(grid) : 0) {
        const Index3 at = {(int)(cell % row_cells), (int)(cell % layer_cells / row_cells), (int)(cell / layer_cells)};
        GLOBAL const uint* row = cell_starts + cell - at.x;
        GLOBAL const uint* layer = cell_starts + cell - cell % layer_cells;
        uint slot = halo.first_slots[first_cell_of_row(grid, at.y + grid.y.halo_depth, at.z + grid.z.halo_depth) +
                                     at.x + grid.x.halo_depth];
        for (uint atom = cell_starts[cell]; atom < cell_starts[cell + 1]; ++atom) {
            const uint in_row = at.y % 2 ? row[0] + row[row_cells] - 1 - atom : atom;
            const uint in_layer = at.z % 2 ? layer[0] + layer[layer_cells] - 1 - in_row : in_row;
            const uint lane = in_layer - halo.tile.first_atom;
            i_clusters[lane / I_CLUSTER_ATOMS].slots[lane % I_CLUSTER_ATOMS] = (ushort)slot++;
        }
    }
    FOR_EACH_IN_GROUP (missing, i_cluster_count(halo.tile) * I_CLUSTER_ATOMS - halo.tile.atom_count)
        i_clusters[i_cluster_count(halo.tile) - 1].slots[I_CLUSTER_ATOMS - 1 - missing] = 0;
}

// Reorders the members so that the Coulomb-only atoms come last, where the pair kernel can skip their Lennard-Jones
// terms, and sets `first_coulomb_only`. Missing members stay at the very end.
FUNCTION void put_coulomb_only_members_last(Atoms atoms, Halo halo, ICluster* i_cluster) {
    uint64 slots = 0;  // 16 bits each
    i_cluster->first_coulomb_only = 0;
    FOR_EACH_IN_I_CLUSTER (member) {
        const uint64 slot = i_cluster->slots[member];
        const bool is_coulomb_only = slot == 0 || filter_tag_in(atoms, halo, (uint)slot) % 2 != 0;
        slots = is_coulomb_only ? slots | slot << 16 * member : slots << 16 | slot;
        i_cluster->first_coulomb_only += is_coulomb_only ? 0 : 1;
    }
    FOR_EACH_IN_I_CLUSTER (member) i_cluster->slots[member] = (ushort)(slots >> 16 * member);
}

// One member of an i-cluster, as the search holds it.
typedef struct {
    Candidate scaled;  // the member's position, with x, y and z multiplied by -2
    uint slot;
    // The filter tags of the member and of all its excluded partners lie from `lowest_filter_tag` to `lowest_filter_tag
    // + filter_tag_span`, both included.
    uint lowest_filter_tag;
    uint filter_tag_span;
} Seeker;

// The i-cluster whose list is being made. Copies of the first member stand in for any that are missing.
typedef struct {
    Seeker members[I_CLUSTER_ATOMS];
    float low[3];  // with `high`, the members' bounding box, in the coordinates of a Spot
    float high[3];
    uint first_slot;  // the lowest slot that any member may list; 0 for full lists
    GLOBAL const uint* pattern_numbers;
    GLOBAL const ExclusionPattern* patterns;
    GLOBAL const uint* partner_offsets;
} Party;

FUNCTION Seeker seeker_in(Atoms atoms, Lists lists, Halo halo, EXCLUSION_PARAMETERS, uint slot) {
    const Candidate own = candidate_in(atoms, lists, halo, slot);
    const uint id = filter_tag_in(atoms, halo, slot) / 2;
    const Excluded excluded = excluded_by(EXCLUSION_ARGUMENTS, true, id);
    const uint lowest = 2 * min(id, excluded.lowest);
    const Seeker seeker = {{-2 * own.x, -2 * own.y, -2 * own.z, own.square},
                           slot,
                           lowest,
                           2 * max(id, excluded.lowest + excluded.pattern.span) + 1 - lowest};
    return seeker;
}

FUNCTION Party party_of(Atoms atoms, Grid grid, Lists lists, Halo halo, EXCLUSION_PARAMETERS, ICluster i_cluster) {
    Party party;
    party.pattern_numbers = pattern_numbers;
    party.patterns = patterns;
    party.partner_offsets = partner_offsets;
    party.first_slot = HALF_LISTS ? i_cluster.slots[0] + 1 : 0;
    FOR_EACH_IN_I_CLUSTER (member) {
        const uint slot = i_cluster.slots[member] != 0 ? i_cluster.slots[member] : i_cluster.slots[0];
        party.members[member] = seeker_in(atoms, lists, halo, EXCLUSION_ARGUMENTS, slot);
        party.first_slot = min(party.first_slot, slot + 1);

        const Candidate own = candidate_in(atoms, lists, halo, slot);
        const Spot spot = spot_in_halo(atoms, grid, own.x, own.y, own.z);
        const float position[3] = {spot.x, spot.y, spot.z};
        UNROLLED
        for (int axis = 0; axis < 3; ++axis) {
            party.low[axis] = member == 0 ? position[axis] : min(party.low[axis], position[axis]);
            party.high[axis] = member == 0 ? position[axis] : max(party.high[axis], position[axis]);
        }
    }
    return party;
}

// The squared distance from a candidate to the nearest member.
FUNCTION float distance_squared(const Party* party, Candidate other) {
    float least = 0;
    FOR_EACH_IN_I_CLUSTER (member) {
        const Candidate own = party->members[member].scaled;
        const float excess = own.square + own.x * other.x + own.y * other.y + own.z * other.z;
        least = member == 0 ? excess : fmin(least, excess);
    }
    return least + other.square;
}

// A quick test of whether any member may have to exclude the atom with this tag. A molecule's ids are close together,
// so the answer is nearly always no, except on a folded torus, where every candidate needs the full test.
FUNCTION bool may_be_excluded(const Party* party, uint filter_tag) {
    bool may = FOLDED;
    FOR_EACH_IN_I_CLUSTER (member)
        may |= filter_tag - party->members[member].lowest_filter_tag <= party->members[member].filter_tag_span;
    return may;
}

// The exclusion bits of one slot. A member's bit is set if the slot is the member itself, one of its excluded partners
// or an atom on another fold, and in half lists also if the slot comes before the member's own.
FUNCTION uint exclusion_bits_for(Atoms atoms, Grid grid, Halo halo, const Party* party, uint slot, uint filter_tag) {
    uint exclusion_bits = 0;
    FOR_EACH_IN_I_CLUSTER (member)
        exclusion_bits |= HALF_LISTS && slot < party->members[member].slot ? FIRST_EXCLUSION_BIT << member : 0;
    if (!may_be_excluded(party, filter_tag)) return exclusion_bits;
    FOR_EACH_IN_I_CLUSTER (member) {
        const Seeker own = party->members[member];
        const uint id = filter_tag_in(atoms, halo, own.slot) / 2;
        const Excluded excluded =
            excluded_by(party->pattern_numbers, party->patterns, party->partner_offsets, true, id);
        bool is_hidden = (filter_tag / 2 == id) | is_among(excluded, filter_tag / 2);
        if (FOLDED) is_hidden |= !truly_near(grid, atoms.images, atom_in(halo.entries[own.slot]), halo.entries[slot]);
        if (is_hidden) exclusion_bits |= FIRST_EXCLUSION_BIT << member;
    }
    return exclusion_bits;
}

// A cluster list as it is being filled. The counts go on rising once the list is full, so that the overflow can report
// the capacity needed.
typedef struct {
    GLOBAL uint* words;
    uint capacity;
    uint front;  // words entered from the start
    uint back;   // words entered from the end

    // Most slots that are tested are beyond the list radius, so the hits are collected in this buffer of WAITING_SLOTS
    // slots. Near slots wait at its start until there is one for each lane. Slots of the outer shell wait at its end,
    // from `outer_shell_start` on, until all the near ones are in the list.
    LOCAL ushort* waiting;
    uint near_count;
    uint outer_shell_start;
    float near_squared;  // the outer shell starts here; raised to the list radius once `waiting` is nearly full
} Ring;

enum { WAITING_SLOTS = WAITING_EACH * WARP_SIZE };

// Appends one slot from each lane of the warp to the list, with its exclusion bits. Padding (slot 0), and any slot that
// all members exclude, is dropped.
FUNCTION void enter_slots(Atoms atoms, Grid grid, Halo halo, const Party* party, uint slot, bool is_near, Ring* ring) {
    const uint filter_tag = filter_tag_in(atoms, halo, slot);
    const uint exclusion_bits =
        slot != 0 ? exclusion_bits_for(atoms, grid, halo, party, slot, filter_tag) : ALL_EXCLUSION_BITS;
    const bool is_coulomb_only = CHARGED != 0 && is_near && (exclusion_bits | filter_tag % 2) == 1;
    const bool is_other = !is_coulomb_only & (exclusion_bits != ALL_EXCLUSION_BITS);
    const uint to_back = warp_ballot(is_coulomb_only);
    const uint to_front = warp_ballot(is_other);
    const uint before = votes_before(is_coulomb_only ? to_back : to_front);
    const uint ring_index = is_coulomb_only ? ring->capacity - 1 - ring->back - before : ring->front + before;
    if ((is_coulomb_only | is_other) & (ring_index < ring->capacity))
        ring->words[ring_index] = word_for(slot) | exclusion_bits;
    ring->front += count_bits(to_front);
    ring->back += count_bits(to_back);
}

// Each lane tests the slot `row.first`, which may be past the end of its row, and puts it in `Ring::waiting` if it is
// within the list radius. Once a warp's worth of near slots are waiting, they are entered in the list.
FUNCTION void look_at(Atoms atoms, Grid grid, Lists lists, Halo halo, const Party* party, Slots row, Ring* ring) {
    const float r2 = distance_squared(party, candidate_in(atoms, lists, halo, row.first < row.end ? row.first : 0));
    const bool is_listed = r2 < grid.list_radius_squared;
    const bool is_near = r2 < ring->near_squared;
    const uint near = warp_ballot(is_near);
    const uint outer_shell = warp_ballot(is_listed & !is_near);
    ring->outer_shell_start -= count_bits(outer_shell);
    const uint ring_index =
        (is_near ? ring->near_count : ring->outer_shell_start) + votes_before(is_near ? near : outer_shell);
    if (is_listed) ring->waiting[ring_index] = (ushort)row.first;
    ring->near_count += count_bits(near);
    // The near slots may take up to two warps' worth of `waiting`, and the next call's outer shell one more.
    const bool has_room = ring->outer_shell_start >= 3 * WARP_SIZE;
    if (!has_room) ring->near_squared = grid.list_radius_squared;
    if (ring->near_count < WARP_SIZE) return;

    ring->near_count -= WARP_SIZE;
    sync_warp();
    enter_slots(atoms, grid, halo, party, ring->waiting[ring->near_count + lane_in_warp()], true, ring);
    sync_warp();
}

// The slots of one row of cells that may be within the list radius of the members' bounding box.
FUNCTION Slots slots_near(Grid grid, Halo halo, const Party* party, int row, int layer) {
    const float half_width = half_width_along_x(grid, gap_to_row(party->low[1], party->high[1], row),
                                                gap_to_row(party->low[2], party->high[2], layer));
    Slots slots = {0, 0};
    if (half_width >= 0) slots = slots_in_row(grid, halo, row, layer, party->low[0], party->high[0], half_width);
    slots.first = max(slots.first, party->first_slot);
    return slots;
}

// The lowest layer of the halo that the search must visit. Half lists start at the lowest member's own layer, but
// round-off may put that member's coordinate one layer above its cell, so the slots have the last word.
FUNCTION int first_layer_near(Grid grid, Halo halo, const Party* party) {
    const int layer = (int)party->low[2];
    if (!HALF_LISTS) return max(layer - grid.z.halo_depth, 0);
    return party->first_slot < halo.first_slots[first_cell_of_row(grid, 0, layer)] ? layer - 1 : layer;
}

// Tests the slots of a row from each lane. Rows are short and differ in length, so they are cut into pieces, and the
// warp takes as many pieces at a time as fill it.
FUNCTION void look_along_rows(Atoms atoms, Grid grid, Lists lists, Halo halo, const Party* party, Slots row,
                              Ring* ring) {
    enum { PIECE = WARP_SIZE < 8 ? WARP_SIZE : 8 };  // dhfr27 is as fast with 4
    const uint pieces = (max(row.end, row.first) - row.first + PIECE - 1) / PIECE;
    const uint pieces_through = sum_through_lane(pieces);
    const uint origin = row.first - PIECE * (pieces_through - pieces);  // where piece 0 would start in this row
    const uint total = warp_shuffle(pieces_through, WARP_SIZE - 1);
#pragma unroll 1
    for (uint first = 0; first < total; first += WARP_SIZE) {
        // Each lane finds the row of one piece, by bisection. A piece beyond the last lies past the last row's end.
        const uint piece = first + lane_in_warp();
        uint lane = 0;
        UNROLLED
        for (uint stride = WARP_SIZE / 2; stride > 0; stride /= 2)
            lane += warp_shuffle(pieces_through, lane + stride - 1) <= piece ? stride : 0;
        const Slots own = {warp_shuffle(origin, lane) + PIECE * piece, warp_shuffle(row.end, lane)};
#pragma unroll 1
        for (uint done = 0; done < min((uint)WARP_SIZE, total - first); done += WARP_SIZE / PIECE) {
            const uint source = done + lane_in_warp() / PIECE;
            const Slots slots = {warp_shuffle(own.first, source) + lane_in_warp() % PIECE,
                                 warp_shuffle(own.end, source)};
            look_at(atoms, grid, lists, halo, party, slots, ring);
        }
    }
}

// Tests every slot that may be near the i-cluster. Each lane finds the range of slots in one row of cells.
FUNCTION void look_around(Atoms atoms, Grid grid, Lists lists, Halo halo, const Party* party, Ring* ring) {
    const int first_row = max((int)party->low[1] - grid.y.halo_depth, 0);
    const int first_layer = first_layer_near(grid, halo, party);
    const uint rows = min((int)party->high[1] + grid.y.halo_depth + 1, halo_width(grid.y)) - first_row;
    const uint layers = min((int)party->high[2] + grid.z.halo_depth + 1, halo_width(grid.z)) - first_layer;
    for (uint first = 0; first < rows * layers; first += WARP_SIZE) {
        const uint index = min(first + lane_in_warp(), rows * layers - 1);
        Slots own = slots_near(grid, halo, party, first_row + index % rows, first_layer + index / rows);
        if (index != first + lane_in_warp()) own.end = 0;
        look_along_rows(atoms, grid, lists, halo, party, own, ring);
    }
}

// Makes the list of the tile's i-cluster `index`. All lanes of a warp must call this together.
FUNCTION void list_i_cluster(Atoms atoms, Grid grid, Lists lists, Halo halo, EXCLUSION_PARAMETERS, uint index) {
    ICluster i_cluster = i_clusters_of(lists, halo.tile)[index];
    put_coulomb_only_members_last(atoms, halo, &i_cluster);
    const Party party = party_of(atoms, grid, lists, halo, EXCLUSION_ARGUMENTS, i_cluster);
    Ring ring = {ring_of(grid, lists, halo.tile, index),
                 grid.chunk_capacity * WORDS_IN_CHUNK,
                 0,
                 0,
                 (LOCAL ushort*)halo.scratch + warp_in_group() * WAITING_SLOTS,
                 0,
                 WAITING_SLOTS,
                 grid.outer_shell_squared};
    look_around(atoms, grid, lists, halo, &party, &ring);
    sync_warp();
    const uint last_near = lane_in_warp() < ring.near_count ? ring.waiting[lane_in_warp()] : 0;
    enter_slots(atoms, grid, halo, &party, last_near, true, &ring);
    const uint near_words = ring.front + ring.back;
    for (; ring.outer_shell_start < WAITING_SLOTS; ring.outer_shell_start += WARP_SIZE) {
        const uint ring_index = ring.outer_shell_start + lane_in_warp();
        enter_slots(atoms, grid, halo, &party, ring_index < WAITING_SLOTS ? ring.waiting[ring_index] : 0, false, &ring);
    }
    sync_warp();

    const uint padding = -(ring.front + ring.back) % WARP_SIZE;
    const uint words = ring.front + ring.back + padding;
    const bool fits = words <= ring.capacity;
    if (fits && lane_in_warp() < padding) ring.words[ring.front + lane_in_warp()] = ALL_EXCLUSION_BITS;
    if (lane_in_warp() != 0) return;

    if (!fits) report_overflow(atoms, &atoms.control->chunks_wanted, words / WORDS_IN_CHUNK + 1);
    i_cluster.words = fits ? words : 0;
    i_cluster.coulomb_only_words = (ushort)(fits ? ring.back : 0);
    i_cluster.outer_iterations = (uchar)(fits ? (words - near_words) / WARP_SIZE : 0);
    i_clusters_of(lists, halo.tile)[index] = i_cluster;
}

GROUP_KERNEL(I_CLUSTER_GROUP)
void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, GLOBAL const uint* cell_starts,
                     GLOBAL double* anchor_positions WITH_LOCAL_MEMORY) {
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchor_positions);
    if (!control->rebuilding) return;
    const Lists lists = LISTS;
    const Halo halo = gather_halo(atoms, grid, lists, cell_starts, local_memory);
    form_i_clusters(grid, lists, halo, cell_starts + halo.tile.index * cells_in_tile(grid));
    sync_group();
    FOR_EACH_WARP_ITEM (i_cluster, i_cluster_count(halo.tile))
        list_i_cluster(atoms, grid, lists, halo, EXCLUSION_ARGUMENTS, i_cluster);
    leave_together();
}

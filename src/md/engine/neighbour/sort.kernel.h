// The spatial sort that starts each rebuild of the neighbour lists: a counting sort of the atoms by cell and then by
// id. `Cells::sort` launches count_cells, a prefix sum that turns the counts into `cell_starts` (neighbour/scan.gpu.h
// or neighbour/scan.cpu.cpp), assign_cell_slots and order_cells.
//
// Threads add atoms to a cell in any order, but the last kernel orders each cell by id, so the result is reproducible.
#pragma once

#include "md/engine/neighbour/anchors.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// Where `count_cells` has put one atom.
typedef struct ALIGNED(8) {
    uint cell;
    uint rank;  // how many atoms arrived in the cell before this one
} CellSlot;

// One atom in the array that is sorted by cell, but within each cell still in the order of arrival.
typedef struct ALIGNED(8) {
    uint id;
    uint old_index;  // the atom's local index before the sort
} SortEntry;

// Copies one record of `width` words from one array of them to another. This thread is one of `lanes` that share it.
FUNCTION void copy_share(GLOBAL const uint64* from, uint from_index, GLOBAL uint64* to, uint to_index, uint width,
                         uint lane, uint lanes) {
    for (uint word = lane; word < width; word += lanes)
        to[(uint64)to_index * width + word] = from[(uint64)from_index * width + word];
}

FUNCTION void copy_record(GLOBAL const uint64* from, uint from_index, GLOBAL uint64* to, uint to_index, uint width) {
    copy_share(from, from_index, to, to_index, width, 0, 1);
}

// Tabulates the periodic shift vector for each code of a halo entry.
KERNEL void find_shifts(GLOBAL const SystemParams* system_params, GLOBAL StoredVec3* shifts) {
    FOR_EACH_ITEM (code, SHIFT_COUNT) {
        const Index3 shift = shift_in(code << ATOM_BITS);
        const Vec3 far = vec3(1e15, 0, 0);  // puts padding beyond every cutoff, with a square that still fits fp32
        shifts[code] =
            pack(code == OUT_OF_RANGE ? far : lattice_point(system_params->periods, vec3(shift.x, shift.y, shift.z)));
    }
}

FUNCTION int cell_along(Axis axis, double fraction) {
    return min(max((int)(fraction * cells_along(axis)), 0), cells_along(axis) - 1);
}

// Decides whether a rebuild is due, and tells the later launches through `StepControl::rebuilding`. If so, shifts each
// atom by whole periods so that its anchor lies on the torus, counts it in its anchor's cell, and copies it
// aside. The cell follows from the wrapped anchor alone, so a restart that sorts the saved anchors gets the same
// order again.
KERNEL void count_cells(ATOM_PARAMETERS, Grid grid, double half_skin, GLOBAL uint* cell_counts,
                        GLOBAL CellSlot* cell_slots, GLOBAL uint* spare_atom_classes, GLOBAL Index3* spare_images) {
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const bool due = is_rebuild_due(atoms);
    if (is_first_thread()) control->rebuilding = due;
    if (!due) return;

    const Lattice torus = system_params->periods;
    const bool wraps = !control->is_wrapped;
    const float lead_time = wraps ? lead_time_for(control, half_skin) : control->lead_time;
    if (wraps && is_first_thread()) control->lead_time = lead_time;
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 position = load(atoms.positions, atom);
        const Vec3 velocity = load(atoms.velocities, atom);
        const Index3 image = atoms.images[atom];
        const uint atom_class = atoms.tags[atom].atom_class;

        const Vec3 unwrapped = lattice_coordinates(torus, anchor_for(position, velocity, lead_time));
        const Vec3 laps = wraps ? vec3(floor(unwrapped.x), floor(unwrapped.y), floor(unwrapped.z)) : vec3(0, 0, 0);
        const Vec3 wrapped = position - lattice_point(torus, laps);
        const Vec3 s = lattice_coordinates(torus, anchor_for(wrapped, velocity, lead_time));
        const Index3 coordinates = {cell_along(grid.x, s.x), cell_along(grid.y, s.y), cell_along(grid.z, s.z)};
        const uint cell = cell_at(grid, coordinates);
        const CellSlot cell_slot = {cell, atomic_add(&cell_counts[cell], 1)};
        const Index3 new_image = {image.x + (int)laps.x, image.y + (int)laps.y, image.z + (int)laps.z};

        store(unsorted_positions(atoms), atom, wrapped);
        store(unsorted_velocities(atoms), atom, velocity);
        spare_images[atom] = new_image;
        spare_atom_classes[atom] = atom_class;
        cell_slots[atom] = cell_slot;
    }
}

// Writes each atom's SortEntry into its cell's range of `sort_entries`, and marks the lists as fresh.
KERNEL void assign_cell_slots(ATOM_PARAMETERS, GLOBAL const uint* cell_starts, GLOBAL const CellSlot* cell_slots,
                              GLOBAL SortEntry* sort_entries) {
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!control->rebuilding) return;
    if (is_first_thread()) {
        control->stale_step = NEVER;
        control->rebuilds += 1;
        control->list_lives[min(attempts_with_work(control) - control->last_rebuild, (uint)LONGEST_BATCH)] += 1;
        control->last_rebuild = attempts_with_work(control);
        control->is_wrapped = 0;
        control->top_speed = 0;
    }

    FOR_EACH_ITEM (atom, atoms.count) {
        const CellSlot cell_slot = cell_slots[atom];
        const SortEntry sort_entry = {atoms.tags[atom].id, atom};
        sort_entries[cell_starts[cell_slot.cell] + cell_slot.rank] = sort_entry;
    }
}

// An atom's new local index: its cell's start plus the number of lower ids in the cell.
FUNCTION uint sorted_index_of(SortEntry sort_entry, GLOBAL const uint* cell_starts, GLOBAL const CellSlot* cell_slots,
                              GLOBAL const SortEntry* sort_entries) {
    const uint cell = cell_slots[sort_entry.old_index].cell;
    const uint first = cell_starts[cell];
    const uint end = cell_starts[cell + 1];
    uint atom = first;
    for (uint other = first; other < end; ++other) atom += sort_entries[other].id < sort_entry.id ? 1 : 0;
    return atom;
}

// Copies the atoms back from those copies in their final order, and stores their anchors. Threads take the atoms in the
// order of the cells and gather their data, since scattered reads cost a GPU less than scattered writes.
KERNEL void order_cells(ATOM_PARAMETERS, GLOBAL const uint* cell_starts, GLOBAL const CellSlot* cell_slots,
                        GLOBAL const SortEntry* sort_entries, GLOBAL const uint* spare_atom_classes,
                        GLOBAL const Index3* spare_images, GLOBAL double* anchors) {
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Vectors anchor_vectors = {anchors, atoms.count};
    if (!control->rebuilding) return;

    const float lead_time = control->lead_time;
    FOR_EACH_ITEM (arrived, atoms.count) {
        const SortEntry sort_entry = sort_entries[arrived];
        const Vec3 position = load(unsorted_positions(atoms), sort_entry.old_index);
        const Vec3 velocity = load(unsorted_velocities(atoms), sort_entry.old_index);
        const Index3 image = spare_images[sort_entry.old_index];
        const Tag tag = {sort_entry.id, spare_atom_classes[sort_entry.old_index]};

        const uint atom = sorted_index_of(sort_entry, cell_starts, cell_slots, sort_entries);
        store(atoms.positions, atom, position);
        store(anchor_vectors, atom, anchor_for(position, velocity, lead_time));
        store(atoms.velocities, atom, velocity);
        atoms.images[atom] = image;
        atoms.tags[atom] = tag;
    }
}

// These two follow for each per-atom field that is sorted (core/atom_fields.hpp). Its records have `width` words, and
// each is shared among `lanes` threads in a row, so that a GPU's warp touches neighbouring words.
KERNEL void set_field_aside(ATOM_PARAMETERS, GLOBAL const uint64* field, uint width, uint lanes, GLOBAL uint64* spare) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!control->rebuilding) return;
    FOR_EACH_ITEM (item, atoms.count * lanes)
        copy_share(field, item / lanes, spare, item / lanes, width, item % lanes, lanes);
}

KERNEL void order_field(ATOM_PARAMETERS, GLOBAL const uint* cell_starts, GLOBAL const CellSlot* cell_slots,
                        GLOBAL const SortEntry* sort_entries, GLOBAL uint64* field, uint width, uint lanes,
                        GLOBAL const uint64* spare) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!control->rebuilding) return;
    FOR_EACH_ITEM (item, atoms.count * lanes) {
        const SortEntry sort_entry = sort_entries[item / lanes];
        const uint atom = sorted_index_of(sort_entry, cell_starts, cell_slots, sort_entries);
        copy_share(spare, sort_entry.old_index, field, atom, width, item % lanes, lanes);
    }
}

END_KERNELS

// The kernels of soft grains. A thread takes one grain, walks its full list of neighbours, and keeps the history of its
// own side of each contact. So nothing but a grain's own thread writes to its records, and no sum needs an atomic.
//
// Spins move by leapfrog, as velocities do: between steps they are half a kick behind. The forces of a step take both
// as they are stored, as in LAMMPS.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/engine/neighbour/anchors.kernel.h"
#include "md/engine/neighbour/cell_walk.kernel.h"
#include "md/physics/grains/contact.kernel.h"

BEGIN_KERNELS

// What a grain's neighbours read of it, beside its position and velocity.
typedef struct {
    // Like the positions, by the parity of the step, which reads one and writes the other. A measurement leaves the
    // spin at the full step in that other.
    StoredVec3 spins[2];
    double radius;
    double inverse_mass;  // zero for a frozen grain
} GrainBody;

typedef struct {
    ContactParams law;
    double inertia;
    double largest_radius;
    uint wall_count;
    uint contact_capacity;  // entries in each grain's row of ContactHistory
} GrainParams;

// `neighbours` has the first halo entry (see neighbour/grid.kernel.h) of every grain, then the second, and so on.
// `crowded_grain` gets the id of a grain that has more contacts than its row holds.
#define GRAIN_PARAMETERS                                                                                 \
    GLOBAL const GrainParams *grain_params, GLOBAL const GranularPlane *walls, GLOBAL GrainBody *bodies, \
        GLOBAL ContactHistory *histories, GLOBAL uint *neighbours, GLOBAL uint *neighbour_counts,        \
        GLOBAL const StoredVec3 *shifts, GLOBAL uint *crowded_grain

typedef struct {
    GrainParams params;
    GLOBAL const GranularPlane* walls;
    GLOBAL GrainBody* bodies;
    GLOBAL ContactHistory* histories;
    GLOBAL uint* neighbours;
    GLOBAL uint* neighbour_counts;
    GLOBAL const StoredVec3* shifts;
    GLOBAL uint* crowded_grain;
} GrainArrays;

#define GRAIN_ARRAYS \
    { *grain_params, walls, bodies, histories, neighbours, neighbour_counts, shifts, crowded_grain }

// Lists the grains whose anchors lie within `skin` of touching each grain's own. A frozen grain needs no list. If a
// list needs more than `capacity` entries, the steps wait until the host has enlarged the lists.
KERNEL void list_grains(ATOM_PARAMETERS, GRAIN_PARAMETERS, GLOBAL double* anchors, Grid grid,
                        GLOBAL const uint* cell_starts, uint capacity, double skin) {
    if (!control->rebuilding) return;
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchors);
    const GrainArrays grains = GRAIN_ARRAYS;
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 position = load(atoms.positions, atom);
        const double reach = grains.bodies[atom].radius + skin;
        const Vec3 s = lattice_coordinates(system_params->periods, position);
        const CellRange along_x = cells_within(grid.x, s.x, reach + grains.params.largest_radius);
        const CellRange along_y = cells_within(grid.y, s.y, reach + grains.params.largest_radius);
        const CellRange along_z = cells_within(grid.z, s.z, reach + grains.params.largest_radius);
        const bool moves = grains.bodies[atom].inverse_mass > 0 && !is_ghost(atoms, atom);

        uint count = 0;
        for (int z = along_z.first; moves && z <= along_z.last; ++z) {
            for (int y = along_y.first; y <= along_y.last; ++y) {
                for (Index3 cell = {along_x.first, y, z}; cell.x <= along_x.last;) {
                    const CellEntries run = next_run(grid, cell_starts, &cell, along_x.last);
                    const Vec3 here = position - unpack(grains.shifts[run.first_entry >> ATOM_BITS]);
                    for (uint entry = run.first_entry; entry < run.first_entry + run.count; ++entry) {
                        const Vec3 way = here - load(atoms.positions, atom_in(entry));
                        const double limit = reach + grains.bodies[atom_in(entry)].radius;
                        if (dot(way, way) >= limit * limit || atom_in(entry) == atom) continue;
                        if (grid.folded && !truly_near(grid, images, atom, entry)) continue;
                        if (count < capacity) grains.neighbours[(uint64)count * atoms.count + atom] = entry;
                        ++count;
                    }
                }
            }
        }
        grains.neighbour_counts[atom] = min(count, capacity);
        if (count > capacity) report_overflow(atoms, &control->contacts_wanted, count);
    }
}

// One grain's row of histories while its contacts are visited. With `is_written`, the first `renewed` entries are those
// of the contacts so far, in their order, and the rest are still the last step's. The order changes only with the
// lists, so a contact's entry is nearly always the next one.
typedef struct {
    GLOBAL ContactHistory* entries;
    uint capacity;
    uint renewed;
    bool is_written;
    bool has_overflowed;
} HistoryRow;

// The index of the partner's entry; or else that of the first free one, which is the capacity if there is none.
FUNCTION uint find_history(const HistoryRow* row, double partner) {
    uint index = row->renewed;
    while (index < row->capacity && row->entries[index].partner != partner && row->entries[index].partner != 0) ++index;
    return index;
}

// Makes the partner's entry the next of the renewed ones, and returns it. A new contact has no shear yet. If the row is
// full, its last entry stands in, and the step counts as blown up.
FUNCTION GLOBAL ContactHistory* renew_history(HistoryRow* row, double partner) {
    const uint index = find_history(row, partner);
    if (index == row->capacity) {
        row->has_overflowed = true;
        return row->entries + index - 1;
    }
    GLOBAL ContactHistory* entry = row->entries + row->renewed++;
    if (entry->partner != partner) {
        ContactHistory own = row->entries[index];
        own.partner = partner;
        row->entries[index] = *entry;
        *entry = own;
    }
    return entry;
}

// The force of a contact with the history that the row has for it.
FUNCTION ContactResult follow_contact(HistoryRow* row, double partner, ContactParams law, Touch touch, double elapsed) {
    if (!row->is_written) {
        const uint index = find_history(row, partner);
        return contact_force(law, touch, index < row->capacity ? unpack(row->entries[index].shear) : vec3(0, 0, 0),
                             elapsed);
    }
    GLOBAL ContactHistory* entry = renew_history(row, partner);
    const ContactResult result = contact_force(law, touch, unpack(entry->shear), elapsed);
    entry->shear = pack(result.shear);
    return result;
}

FUNCTION HistoryRow row_of(GrainArrays grains, uint atom, bool is_written) {
    const uint capacity = grains.params.contact_capacity;
    const HistoryRow row = {grains.histories + (uint64)atom * capacity, capacity, 0, is_written, false};
    return row;
}

// Clears the entries of the contacts that have opened, so that a free entry is all zero. Reports a row that overflowed.
FUNCTION void close_row(Atoms atoms, GrainArrays grains, uint atom, const HistoryRow* row) {
    const ContactHistory none = ALL_ZERO;
    for (uint index = row->renewed; index < row->capacity && row->entries[index].partner != 0; ++index)
        row->entries[index] = none;
    if (!row->has_overflowed) return;
    atomic_min(grains.crowded_grain, atoms.tags[atom].id);
    report_blown(atoms, atoms.tags[atom].id);
}

// What all contacts do to one grain.
typedef struct {
    Vec3 force;
    Vec3 twist;        // the torque, over the grain's radius
    Symmetric virial;  // its share of that of the contacts between grains
} GrainLoad;

// The time since the histories were last brought up to date.
FUNCTION double time_since_renewal(Atoms atoms) {
    return atoms.is_at_half_step ? atoms.integrator->dt : 0;
}

FUNCTION Vec3 spin_of(Atoms atoms, GLOBAL const GrainBody* body) {
    return unpack(body->spins[atoms.step & 1]);
}

// The vector to `position` from the grain that a halo entry names.
FUNCTION Vec3 way_from(Atoms atoms, GrainArrays grains, uint entry, Vec3 position) {
    return position - load(atoms.positions, atom_in(entry)) - unpack(grains.shifts[entry >> ATOM_BITS]);
}

// Most neighbours are too far for even the largest grain to touch, and their bodies need not be loaded.
FUNCTION bool touches(GrainArrays grains, double radius, uint other, Vec3 way) {
    const double longest = radius + grains.params.largest_radius;
    if (dot(way, way) >= longest * longest) return false;
    const double reach = radius + grains.bodies[other].radius;
    return dot(way, way) < reach * reach;
}

FUNCTION GrainPair pair_of_grains(Atoms atoms, GrainArrays grains, uint atom, uint other, Vec3 way) {
    GLOBAL const GrainBody* own = grains.bodies + atom;
    GLOBAL const GrainBody* body = grains.bodies + other;
    const GrainPair pair = {way,
                            own->radius,
                            body->radius,
                            own->inverse_mass + body->inverse_mass,
                            load(atoms.velocities, atom) - load(atoms.velocities, other),
                            own->radius * spin_of(atoms, own) + body->radius * spin_of(atoms, body)};
    return pair;
}

// Adds what the walls do to a grain, after its contacts with other grains, and finishes its row.
FUNCTION void add_walls(Atoms atoms, GrainArrays grains, uint atom, HistoryRow* row, GrainLoad* total) {
    GLOBAL const GrainBody* body = grains.bodies + atom;
    for (uint index = 0; index < grains.params.wall_count && body->inverse_mass > 0 && !is_ghost(atoms, atom);
         ++index) {
        GLOBAL const GranularPlane* wall = grains.walls + index;
        const double height = dot(unpack(wall->normal), unwrapped_position(atoms, atom)) - wall->offset;
        if (height >= body->radius) continue;
        const Touch touch = touch_of_wall(wall, height, body->radius, body->inverse_mass, load(atoms.velocities, atom),
                                          spin_of(atoms, body));
        const ContactResult contact = follow_contact(row, -1.0 - index, wall->law, touch, time_since_renewal(atoms));
        total->force = total->force + contact.force;
        total->twist = total->twist + contact.twist;
    }
    if (row->is_written) close_row(atoms, grains, atom, row);
}

enum { NEIGHBOURS_IN_MASK = 32 };

FUNCTION uint neighbour_of(Atoms atoms, GrainArrays grains, uint atom, uint index) {
    return grains.neighbours[(uint64)index * atoms.count + atom];
}

// A bit for each of a grain's neighbours from `first` on, which is set if they touch. Finding these first lets a GPU
// overlap the neighbours' loads, and keeps the lanes of a warp together in the costly part that follows.
FUNCTION uint touching_mask(Atoms atoms, GrainArrays grains, uint atom, uint first) {
    const Vec3 position = load(atoms.positions, atom);
    const double radius = grains.bodies[atom].radius;
    const uint count = min(grains.neighbour_counts[atom] - first, (uint)NEIGHBOURS_IN_MASK);
    uint mask = 0;
    for (uint k = 0; k < count; ++k) {
        const uint entry = neighbour_of(atoms, grains, atom, first + k);
        const Vec3 way = way_from(atoms, grains, entry, position);
        mask |= (touches(grains, radius, atom_in(entry), way) ? 1U : 0U) << k;
    }
    return mask;
}

// With `renews_history`, the contacts' histories move on to this step.
FUNCTION GrainLoad load_on(Atoms atoms, GrainArrays grains, uint atom, bool renews_history) {
    GrainLoad total = ALL_ZERO;
    HistoryRow row = row_of(grains, atom, renews_history);
    prefetch_line(row.entries);
    prefetch_line(row.entries + 4);  // four entries fill a line of the cache, and few grains have over eight contacts
    const Vec3 position = load(atoms.positions, atom);
    for (uint first = 0; first < grains.neighbour_counts[atom]; first += NEIGHBOURS_IN_MASK) {
        for (uint mask = touching_mask(atoms, grains, atom, first); mask != 0; mask &= mask - 1) {
            const uint lowest = count_bits(~mask & (mask - 1));
            const uint entry = neighbour_of(atoms, grains, atom, first + lowest);
            const uint other = atom_in(entry);
            const Vec3 way = way_from(atoms, grains, entry, position);
            const Touch touch = touch_of_grains(pair_of_grains(atoms, grains, atom, other, way));
            const ContactResult contact =
                follow_contact(&row, atoms.tags[other].id + 1.0, grains.params.law, touch, time_since_renewal(atoms));
            total.force = total.force + contact.force;
            total.twist = total.twist + contact.twist;

            // The other grain counts the other half, unless it is frozen.
            add_product(&total.virial, (grains.bodies[other].inverse_mass > 0 ? 0.5 : 1.0) * way, contact.force);
        }
    }
    add_walls(atoms, grains, atom, &row, &total);
    return total;
}

// Stores the spin that the present one becomes in `steps` steps, as the one of the next step, and returns it.
FUNCTION Vec3 kick_spin(Atoms atoms, GrainArrays grains, uint atom, Vec3 twist, double steps) {
    GLOBAL GrainBody* body = grains.bodies + atom;
    const Vec3 acceleration = spin_acceleration(twist, grains.params.inertia, body->inverse_mass, body->radius);
    const Vec3 spin = spin_of(atoms, body) + (steps * atoms.integrator->dt) * acceleration;
    body->spins[1 - (atoms.step & 1)] = pack(spin);
    return spin;
}

FUNCTION void apply_load(Atoms atoms, GrainArrays grains, uint atom, GrainLoad total, GLOBAL double* term_forces) {
    const Vectors results = {term_forces, atoms.count};
    store(results, atom, total.force);
    kick_spin(atoms, grains, atom, total.twist, atoms.is_at_half_step ? 1 : 0.5);
}

// The CPU has a version of its own, in contacts_in_batches.cpu.cpp.
KERNEL void step_grains(ATOM_PARAMETERS, GRAIN_PARAMETERS, GLOBAL double* term_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const GrainArrays grains = GRAIN_ARRAYS;
    FOR_EACH_ITEM (atom, atoms.count) apply_load(atoms, grains, atom, load_on(atoms, grains, atom, true), term_forces);
}

// The term's one energy is the rotational one.
GROUP_KERNEL(SUM_GROUP)
void measure_grains(ATOM_PARAMETERS, GRAIN_PARAMETERS, GLOBAL double* term_forces, GLOBAL TermSums* parts,
                    uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const GrainArrays grains = GRAIN_ARRAYS;
    const Vectors results = {term_forces, atoms.count};
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            const GrainLoad total = load_on(atoms, grains, atom, false);
            store(results, atom, total.force);
            const Vec3 spin = kick_spin(atoms, grains, atom, total.twist, atoms.is_at_half_step ? 0.5 : 0);
            const double mass = is_ghost(atoms, atom) ? 0 : mass_of(class_of(atoms, atom));
            sums.energies[0] += rotational_energy(spin, grains.params.inertia, mass, bodies[atom].radius);
            add_tensor(&sums.virial, total.virial);
        }
        STORE_GROUP_SUMS(sums, parts + part);
    }
    leave_together();
}

// These two follow a measurement, in this order, and bring the histories and the spins to the full step.

KERNEL void renew_histories(ATOM_PARAMETERS, GRAIN_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const GrainArrays grains = GRAIN_ARRAYS;
    FOR_EACH_ITEM (atom, atoms.count) load_on(atoms, grains, atom, true);
}

KERNEL void take_measured_spins(ATOM_PARAMETERS, GLOBAL GrainBody* bodies) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const uint now = (uint)(atoms.step & 1);
    FOR_EACH_ITEM (atom, atoms.count) bodies[atom].spins[now] = bodies[atom].spins[1 - now];
}

END_KERNELS

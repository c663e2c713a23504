// Between the kick and the flight of a step, the spheres that collided in the step before repay the excess energy that
// those collisions made. ExcessAccounts launches these kernels, and md/physics/collision/excess.kernel.h has the
// formulas.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

// What a sphere that collided in the last step tells its partner. It is a copy of the sphere's state, because both
// partners change their own state in the same launch.
typedef struct {
    Debtor debtor;
    StoredVec3 position;
    int64 step;  // when it was written; a sphere that did not collide leaves an older offer in its place
    uint partner;
} Offer;

// For `longest_line`, on a single rank.
#define NO_LIMIT 1e150

// Both are per-atom fields, with the index of `record_index`.
#define REPAYMENT_PARAMETERS GLOBAL Excess *excesses, GLOBAL Offer *offers

// Renews the table of `record_index_of_id`, after a sort on several ranks.
KERNEL void index_spheres(ATOM_PARAMETERS, GLOBAL uint* local_indices) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) local_indices[atoms.tags[atom].id] = atom;
}

// Enters the new forces in the accounts, and writes an offer for each sphere that collided in the last step. This
// follows the kick, which has left each atom's force in `Atoms::forces`.
KERNEL void book_forces(ATOM_PARAMETERS, REPAYMENT_PARAMETERS, double dt) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!may_step(atoms)) return;
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        const uint record = record_index(system_params->is_split, atom, atoms.tags[atom].id);
        const Vec3 acceleration = class_of(atoms, atom).inverse_mass * load(atoms.forces, atom);
        if (excesses[record].partner == NO_PARTNER) {
            excesses[record].acceleration = pack(acceleration);
            continue;
        }
        const Vec3 velocity = load(atoms.velocities, atom) - (dt / 2) * acceleration;
        const Excess excess = with_new_forces(excesses[record], acceleration, velocity, dt);
        const Offer offer = {{pack(velocity), excess.inverse_mass, excess.energy},
                             pack(position_in_box(atoms, atom)),
                             atoms.step,
                             excess.partner};
        excesses[record] = excess;
        offers[record] = offer;
    }
}

// Repays an atom's part of its pair's excess by an impulse along the line of centres, or along a wall's normal, and
// returns whether it has. A pair repays only if the collision was the last of both spheres, so that no sphere gets two
// impulses at once. The two must also lie within `longest_line`: further apart, one sphere's rank might have no ghost
// of the other.
FUNCTION bool repay_atom(IN(Atoms) atoms, GLOBAL Excess* excesses, GLOBAL const Offer* offers,
                         GLOBAL const uint* local_indices, GLOBAL Impacts* impacts, double longest_line, uint atom) {
    GLOBAL const SystemParams* system_params = atoms.system_params;
    const uint id = atoms.tags[atom].id;
    const uint record = record_index(system_params->is_split, atom, id);
    const uint partner = excesses[record].partner;
    if (partner == NO_PARTNER) return false;
    excesses[record].partner = NO_PARTNER;
    if (is_ghost(atoms, atom)) return false;

    const Offer own = offers[record];
    Impacts total = impacts[record];
    Offer other = ALL_ZERO;
    Vec3 line;
    if (is_wall(partner)) {
        line = unpack(system_params->external.walls[partner - FIRST_WALL_ID].normal);
    } else {
        const uint other_record = record_index_of_id(atoms, system_params->is_split, local_indices, partner);
        if (other_record == NO_ATOM) return false;
        other = offers[other_record];
        line = nearest_image(system_params->box, unpack(own.position) - unpack(other.position));
        if (other.partner != id || other.step != atoms.step || fixed_dot(line, line) > longest_line * longest_line)
            return false;
    }
    const Repayment repayment = repay(own.debtor, other.debtor, line);
    excesses[record].energy = repayment.energy_left;
    store(atoms.velocities, atom, load(atoms.velocities, atom) + own.debtor.inverse_mass * repayment.impulse);
    if (!is_wall(partner)) add_impulse(&total, 0.5 * line, repayment.impulse);
    impacts[record] = total;
    return true;
}

// On several ranks the repayment is a launch of its own, since the ghosts must get the new velocities before the
// flight.
KERNEL void repay_excess(ATOM_PARAMETERS, REPAYMENT_PARAMETERS, GLOBAL const uint* local_indices,
                         GLOBAL Impacts* impacts, double longest_line) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!may_step(atoms)) return;
    FOR_EACH_ITEM (atom, atoms.count) repay_atom(atoms, excesses, offers, local_indices, impacts, longest_line, atom);
}

END_KERNELS

// The step of a molecular system on a GPU.
//
// One thread solves the constraints of an update group. But if it also loaded and stored all the members, the step
// would be one long chain of waits for memory, in code of its own for each shape. So a group of threads takes some
// update groups of one shape, and has a thread for each member, which finds its free move and makes its final one. In
// between, a thread for each update group mends the moves in local memory. On an H100 that halves the time for dhfr.
#pragma once

#include "md/engine/integrate/update_group_step.kernel.h"

// The update groups that this group of threads moves.
typedef struct {
    Shape shape;
    GLOBAL const ConstraintGroup* first;
    uint count;
} OwnGroups;

FUNCTION OwnGroups own_update_groups(UPDATE_GROUP_PARAMETERS) {
    Shape shape = LONE_ATOM;
    uint start = 0;
    uint first_thread_group = 0;
    UNROLLED
    for (Shape later = STAR_1; later < SHAPE_COUNT; ++later) {
        if (group_index() >= layout.first_thread_groups[later])
            shape = later, start = layout.starts[later], first_thread_group = layout.first_thread_groups[later];
    }
    const uint before = (group_index() - first_thread_group) * update_groups_at_once(shape);
    const uint end = min(update_group_counts[shape], before + update_groups_at_once(shape));
    const OwnGroups own = {shape, update_groups + start + before, max(end, before) - before};
    return own;
}

// Mends the moves of one constraint group, whose first member is at `members`. Returns whether the constraints are met.
FUNCTION bool mend_moves(Shape shape, Atoms atoms, IntegratorParams integrator, const double* lengths,
                         LOCAL MovingMember* members) {
    Body body = ALL_ZERO;
    ConstraintGroupMove move;
    FOR_EACH_LINK (link, shape) body.lengths[link] = lengths[link];
    FOR_EACH_MEMBER (k, shape) {
        const MovingMember member = members[k];
        const Move free = {unpack(member.displacement), unpack(member.velocity)};
        move.of[k] = free;
        body.inverse_masses[k] = member.inverse_mass;
        if (k > 0)
            body.offsets.of[k] =
                nearest_image(atoms.system_params->box, unpack(member.position) - unpack(members->position));
    }
    move = constrain_step(shape, integrator, &body, move);
    FOR_EACH_MEMBER (k, shape) {
        members[k].displacement = pack(move.of[k].displacement);
        members[k].velocity = pack(move.of[k].velocity);
    }
    return move.is_constrained;
}

// Turns the shape into a compile-time constant. Each call is inlined as code of its own, with its loops unrolled.
FUNCTION bool mend_moves_of_any(Shape shape, Atoms atoms, IntegratorParams integrator, const double* lengths,
                                LOCAL MovingMember* members) {
    switch (shape) {
        case WATER:
            return mend_moves(WATER, atoms, integrator, lengths, members);
        case TRIANGLE:
            return mend_moves(TRIANGLE, atoms, integrator, lengths, members);
        case STAR_1:
            return mend_moves(STAR_1, atoms, integrator, lengths, members);
        case STAR_2:
            return mend_moves(STAR_2, atoms, integrator, lengths, members);
        case STAR_3:
            return mend_moves(STAR_3, atoms, integrator, lengths, members);
        default:
            return mend_moves(STAR_4, atoms, integrator, lengths, members);
    }
}

// Takes one step of all update groups, if the clock allows it, and moves the clock on. The neighbour lists become stale
// if an atom ends more than half the skin from its anchor.
//
// Five groups on a compute unit leave a thread 128 registers. With eight, dhfr27 takes 1% longer on an H200.
BOUNDED_KERNEL(MOVE_GROUP, 5)
void step_update_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_FORCE_PARAMETERS, UPDATE_GROUP_PARAMETERS,
                        uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    const OwnGroups own = own_update_groups(layout, update_groups, update_group_counts);
    const uint update_group = thread_in_group() / member_count(own.shape);
    const uint atom =
        update_group < own.count ? own.first[update_group].atoms[thread_in_group() % member_count(own.shape)] : NO_ATOM;
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const IntegratorParams integrator = *atoms.integrator;
    if (!begin_step(atoms, parity) || own.count == 0) return;
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    LOCAL MovingMember* members = (LOCAL MovingMember*)local_memory;

    const bool mends = own.shape != LONE_ATOM && thread_in_group() < own.count;
    double lengths[MOST_LINKS];
    UNROLLED
    for (int link = 0; link < MOST_LINKS; ++link)
        lengths[link] = mends ? own.first[thread_in_group()].lengths[link] : 0;

    Vec3 start = vec3(0, 0, 0);
    Vec3 anchor = vec3(0, 0, 0);
    if (atom != NO_ATOM) {
        start = load(atoms.positions, atom);
        anchor = load(molecules.anchors, atom);
        const Move move = free_move_of(atoms, molecules, terms, integrator, atom);
        const MovingMember member = {pack(start + fold_offset(atoms, atom)), class_of(atoms, atom).inverse_mass,
                                     pack(move.displacement), pack(move.velocity)};
        members[thread_in_group()] = member;
        clear_fixed_point_force(atoms, molecules.fixed_point, atom);
    }
    sync_group();
    if (mends && !mend_moves_of_any(own.shape, atoms, integrator, lengths,
                                    members + thread_in_group() * member_count(own.shape)))
        report_broken(atoms, own.first[thread_in_group()]);
    sync_group();
    if (atom != NO_ATOM) {
        const Move move = {unpack(members[thread_in_group()].displacement),
                           unpack(members[thread_in_group()].velocity)};
        if (has_strayed(atoms, move_atom(atoms, integrator, atom, start, move), anchor)) end_lists(atoms);
    }
    leave_together();
}

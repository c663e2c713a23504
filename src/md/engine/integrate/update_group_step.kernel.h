// The step of a system of molecules, once all forces are in: a thread to each mover.
#pragma once

#include "md/engine/constraints/update_groups.kernel.h"

BEGIN_KERNELS

#define CLUSTER_PARAMETERS GLOBAL const Cluster *clusters, uint cluster_count

typedef struct {
    uint places[MOST_MEMBERS];
    Body body;
} Gathered;

// All loads come before the first branch, so that they are under way at once.
FUNCTION Gathered gather_cluster(Shape shape, Atoms atoms, Cluster mover) {
    Gathered gathered = ALL_ZERO;
    Members positions;
    FOR_EACH_LINK (link, shape) gathered.body.lengths[link] = mover.lengths[link];
    FOR_EACH_MEMBER (k, shape) {
        gathered.places[k] = mover.atoms[k];
        gathered.body.inverse_masses[k] = kind_of(atoms, mover.atoms[k]).inverse_mass;
        positions.of[k] = load(atoms.positions, mover.atoms[k]);
    }
    FOR_EACH_MEMBER (k, shape) {
        positions.of[k] = positions.of[k] + fold_offset(atoms, mover.atoms[k]);
        if (k > 0) gathered.body.offsets.of[k] = nearest_image(atoms.world->box, positions.of[k] - positions.of[0]);
    }
    return gathered;
}

// Follows the bonded forces, if there is a bath or an outside force. Neither needs the pairs, and their code is long:
// within step_clusters it would stand once for each member of each shape. The jolts wait in the spare positions.
KERNEL void prepare_moves(ATOM_PARAMETERS, MOLECULE_PARAMETERS, Motion motion, uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!may_step(atoms)) return;
    const Molecules molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) {
        const Kind kind = kind_of(atoms, atom);
        if (kind.role == ROLE_SITE) continue;
        store(atoms.spare_positions, atom, jolt_for(motion, atoms.step, atoms.tags[atom].id, kind.inverse_mass));
        if (!motion.feels_outside || is_ghost(atoms, atom)) continue;
        const Vec3 force = outside_of(atoms, atom).force;
        if (has_tallies(molecules)) {
            add_reaction(atoms, molecules.reactions, atom, force);
        } else {
            store(molecules.bonded_forces, atom, load(molecules.bonded_forces, atom) + force);
        }
    }
}

// Returns whether the constraints were met.
FUNCTION bool step_cluster(Shape shape, Atoms atoms, Molecules molecules, Motion motion, Cluster mover) {
    Members velocities;
    Members forces;
    Members jolts;
    Members starts;
    Members anchors;
    FOR_EACH_MEMBER (k, shape) {
        starts.of[k] = load(atoms.positions, mover.atoms[k]);
        anchors.of[k] = load(molecules.anchors, mover.atoms[k]);
        jolts.of[k] = has_bath(motion) ? load(atoms.spare_positions, mover.atoms[k]) : vec3(0, 0, 0);
        velocities.of[k] = load(atoms.velocities, mover.atoms[k]);
        forces.of[k] = force_on(atoms, molecules, mover.atoms[k]);
    }
    if (shape == LONE_ATOM) keep_force(atoms, motion, mover.atoms[0], forces.of[0]);  // cores exclude constraints
    const Gathered own = gather_cluster(shape, atoms, mover);
    const ClusterMove move = take_cluster_step(shape, motion, atoms.owes_kick, &own.body, &velocities, &forces, &jolts);

    bool strays = false;
    FOR_EACH_MEMBER (k, shape) {
        strays |= has_strayed(atoms, move_atom(atoms, motion, own.places[k], starts.of[k], move.of[k]), anchors.of[k]);
        clear_reaction(atoms, molecules.reactions, own.places[k]);
    }
    if (strays) end_lists(atoms);
    return move.is_constrained;
}

// Each call gets code of its own.
FUNCTION bool step_mover(Shape shape, Atoms atoms, Molecules molecules, Motion motion, Cluster mover) {
    switch (shape) {
        case LONE_ATOM:
            return step_cluster(LONE_ATOM, atoms, molecules, motion, mover);
        case WATER:
            return step_cluster(WATER, atoms, molecules, motion, mover);
        case TRIANGLE:
            return step_cluster(TRIANGLE, atoms, molecules, motion, mover);
        case STAR_1:
            return step_cluster(STAR_1, atoms, molecules, motion, mover);
        case STAR_2:
            return step_cluster(STAR_2, atoms, molecules, motion, mover);
        case STAR_3:
            return step_cluster(STAR_3, atoms, molecules, motion, mover);
        default:
            return step_cluster(STAR_4, atoms, molecules, motion, mover);
    }
}

enum { MOVE_GROUP = 64 };

// With four groups a thread gets all the registers that it may have. Six cost dhfr27 2% more on an H100.
ROOMY_KERNEL(MOVE_GROUP, 4)
void step_clusters(ATOM_PARAMETERS, MOLECULE_PARAMETERS, MOVER_PARAMETERS, GLOBAL const uint* cluster_led_by,
                   Motion motion, uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!begin_step(atoms, turn)) return;
    const Molecules molecules = MOLECULES;
    FOR_EACH_UNEVEN_ITEM (index, layout.starts[SHAPE_COUNT]) {
        Shape shape = LONE_ATOM;
        uint start = 0;
        UNROLLED
        for (Shape later = STAR_1; later < SHAPE_COUNT; ++later) {
            if (index >= layout.starts[later]) shape = later, start = layout.starts[later];
        }
        const Cluster mover = movers[index];
        if (index - start >= mover_counts[shape] || step_mover(shape, atoms, molecules, motion, mover)) continue;
        const uint centre = atoms.tags[mover.atoms[0]].id;
        atomic_min(&atoms.control->broken_cluster, cluster_led_by[centre]);
        report_blown(atoms, centre);
    }
}

// As measure_atom, for each member.
FUNCTION void measure_members(Atoms atoms, Molecules molecules, Motion motion, GLOBAL const Cluster* cluster,
                              Totals* totals) {
    const Shape shape = cluster->shape;
    const Gathered own = gather_cluster(shape, atoms, with_places(molecules, *cluster));
    Members stored;
    Members forces;
    FOR_EACH_MEMBER (k, shape) {
        stored.of[k] = load(atoms.velocities, own.places[k]);
        const Vec3 force = force_on(atoms, molecules, own.places[k]);
        forces.of[k] = is_ghost(atoms, own.places[k])
                           ? with_outside(atoms, motion, own.places[k], force)
                           : measure_outside(atoms, motion, own.places[k], force, &totals->doubled);
    }
    const Members velocities = cluster_velocities_on_step(shape, motion, atoms.owes_kick, &own.body, &stored, &forces);
    FOR_EACH_MEMBER (k, shape) leave_measured(atoms, own.places[k], forces.of[k], velocities.of[k]);

    if (is_ghost(atoms, own.places[0])) return;
    const ClusterSums sums = measure_cluster(shape, &own.body, &velocities, &forces);
    totals->doubled.of[SUM_KINETIC] += 2 * sums.kinetic;
    totals->doubled.of[SUM_FORCE_SQUARES] += 2 * sums.force_squares;
    add_tensor(&totals->cluster_virial, sums.cluster_virial);
    add_tensor(&totals->cluster_motion, sums.cluster_motion);
    add_tensor(&totals->centre_forces, sums.centre_forces);
}

KERNEL void measure_clusters(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CLUSTER_PARAMETERS, Motion motion,
                             GLOBAL Totals* parts) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Molecules molecules = MOLECULES;
    FOR_EACH_ITEM (part, PART_COUNT) {
        Totals totals = parts[part];
        FOR_EACH_IN_PART (index, part, cluster_count) {
            if (has_own_member(atoms, molecules, clusters + index))
                measure_members(atoms, molecules, motion, clusters + index, &totals);
        }
        FOR_EACH_IN_PART (atom, part, atoms.count) {
            const uint role = kind_of(atoms, atom).role;
            if (role == ROLE_MEMBER || is_ghost(atoms, atom)) continue;
            measure_atom(atoms, motion, atom, force_on(atoms, molecules, atom), &totals.doubled);
            if (role == ROLE_SITE) leave_measured(atoms, atom, vec3(0, 0, 0), vec3(0, 0, 0));
            const Vec3 force = load(atoms.spare_positions, atom);
            add_product(&totals.centre_forces, kind_of(atoms, atom).inverse_mass * force, force);
        }
        parts[part] = totals;
    }
}

// Squeezes each cluster about its centre of mass, so that a stretch of all positions gives it back its shape.
KERNEL void brace_clusters(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CLUSTER_PARAMETERS, StoredVec3 factors) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Molecules molecules = MOLECULES;
    const Vec3 squeeze = vec3(1 / factors.x - 1, 1 / factors.y - 1, 1 / factors.z - 1);
    FOR_EACH_ITEM (index, cluster_count) {
        if (!has_own_member(atoms, molecules, clusters + index)) continue;
        const Shape shape = clusters[index].shape;
        const Gathered own = gather_cluster(shape, atoms, with_places(molecules, clusters[index]));
        const Vec3 centre = mean_by_mass(shape, &own.body, &own.body.offsets);
        FOR_EACH_MEMBER (k, shape) {
            const Vec3 shift = stretched(own.body.offsets.of[k] - centre, squeeze);
            store(atoms.positions, own.places[k], load(atoms.positions, own.places[k]) + shift);
        }
    }
}

END_KERNELS

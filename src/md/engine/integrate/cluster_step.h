// The step of a system of molecules, once all forces are in: a thread to each cluster of constraints or lone atom.
#pragma once

#include "md/engine/molecules/places.h"

BEGIN_KERNELS

#define CLUSTER_PARAMETERS GLOBAL const Cluster *clusters, uint cluster_count

typedef struct {
    uint ids[MOST_MEMBERS];
    uint places[MOST_MEMBERS];
    Body body;
} Gathered;

FUNCTION Gathered gather_cluster(Shape shape, Atoms atoms, Molecules molecules, GLOBAL const Cluster* cluster) {
    Gathered gathered = ALL_ZERO;
    FOR_EACH_LINK (link, shape) gathered.body.lengths[link] = cluster->lengths[link];
    FOR_EACH_MEMBER (k, shape) {
        gathered.ids[k] = cluster->atoms[k];
        gathered.places[k] = molecules.places[gathered.ids[k]];
    }
    const Vec3 centre = position_in_box(atoms, gathered.places[0]);
    FOR_EACH_MEMBER (k, shape) {
        gathered.body.offsets.of[k] = k == 0 ? vec3(0, 0, 0) : way_to(atoms, centre, gathered.places[k]);
        gathered.body.inverse_masses[k] = kind_of(atoms, gathered.places[k]).inverse_mass;
    }
    return gathered;
}

// Returns whether the constraints were met.
FUNCTION bool step_cluster(Shape shape, Atoms atoms, Molecules molecules, Motion motion,
                           GLOBAL const Cluster* cluster) {
    const Gathered own = gather_cluster(shape, atoms, molecules, cluster);
    Members velocities;
    Members forces;
    FOR_EACH_MEMBER (k, shape) {
        velocities.of[k] = load(atoms.velocities, own.places[k]);
        forces.of[k] = with_outside(atoms, motion, own.places[k], force_on(atoms, molecules, own.places[k]));
    }
    const ClusterMove move =
        take_cluster_step(shape, motion, atoms.step, atoms.owes_kick, own.ids, &own.body, &velocities, &forces);
    FOR_EACH_MEMBER (k, shape) {
        const Vec3 position = move_atom(atoms, motion, own.places[k], move.of[k]);
        if (has_strayed(atoms, molecules, own.places[k], position)) end_lists(atoms);
    }
    return move.is_constrained;
}

FUNCTION bool has_own_member(Atoms atoms, Molecules molecules, GLOBAL const Cluster* cluster) {
    bool found = is_own(atoms, molecules, cluster->atoms[0]);
    for (int k = 1; !found && k < member_count(cluster->shape); ++k)
        found = is_own(atoms, molecules, cluster->atoms[k]);
    return found;
}

// `cluster_led_by` is by id, and NO_ATOM for all but centres.
FUNCTION bool leads_a_move(Atoms atoms, Molecules molecules, GLOBAL const Cluster* clusters,
                           GLOBAL const uint* cluster_led_by, uint atom) {
    if (kind_of(atoms, atom).role == ROLE_LONE) return !is_ghost(atoms, atom);
    const uint index = cluster_led_by[atoms.tags[atom].id];
    return index != NO_ATOM && (!is_ghost(atoms, atom) || has_own_member(atoms, molecules, clusters + index));
}

FUNCTION void lead_move(Atoms atoms, Molecules molecules, GLOBAL const Cluster* clusters,
                        GLOBAL const uint* cluster_led_by, Motion motion, uint atom) {
    const uint index = cluster_led_by[atoms.tags[atom].id];
    if (index == NO_ATOM) {
        const Vec3 position = step_atom(atoms, motion, atom, force_on(atoms, molecules, atom));
        if (has_strayed(atoms, molecules, atom, position)) end_lists(atoms);
        return;
    }

    // Each call gets code of its own, and the last knows that it has no triangle.
    GLOBAL const Cluster* cluster = clusters + index;
    const Shape shape = cluster->shape;
    const bool is_constrained = shape == WATER ? step_cluster(WATER, atoms, molecules, motion, cluster)
                                : shape == TRIANGLE
                                    ? step_cluster(TRIANGLE, atoms, molecules, motion, cluster)
                                    : step_cluster(min(shape, (Shape)STAR_4), atoms, molecules, motion, cluster);
    if (!is_constrained) {
        atomic_min(&atoms.control->broken_cluster, index);
        report_blown(atoms, cluster->atoms[0]);
    }
}

// A group's threads are about as many as the waters in the longest stretch.
enum { MOVE_GROUP = 128, LONGEST_STRETCH = 352 };
typedef struct {
    uint count;
    uint atoms[LONGEST_STRETCH];
} Leaders;

// Threads go by the atoms' places and not by the clusters, whose order is random in space: that spares most of the
// trips to memory. A group takes a `stretch` of places at a time, and first picks out the leaders, so that two of three
// threads do not idle in water. Local memory holds the Leaders.
GROUP_KERNEL(MOVE_GROUP)
void step_clusters(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const Cluster* clusters,
                   GLOBAL const uint* cluster_led_by, Motion motion, uint stretch, uint turn WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!begin_step(atoms, turn)) return;
    const Molecules molecules = MOLECULES;
    LOCAL Leaders* leaders = (LOCAL Leaders*)local_memory;

    for (uint first = group_index() * stretch; first < atoms.count; first += group_count() * stretch) {
        if (thread_in_group() == 0) leaders->count = 0;
        sync_group();
        FOR_EACH_IN_GROUP (k, min(stretch, atoms.count - first)) {
            if (leads_a_move(atoms, molecules, clusters, cluster_led_by, first + k))
                leaders->atoms[atomic_add(&leaders->count, 1)] = first + k;
        }
        sync_group();
        FOR_EACH_IN_GROUP (k, leaders->count)
            lead_move(atoms, molecules, clusters, cluster_led_by, motion, leaders->atoms[k]);
        sync_group();
    }
}

// As measure_atom, for each member.
FUNCTION void measure_members(Atoms atoms, Molecules molecules, Motion motion, GLOBAL const Cluster* cluster,
                              Totals* totals) {
    const Shape shape = cluster->shape;
    const Gathered own = gather_cluster(shape, atoms, molecules, cluster);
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
        const Gathered own = gather_cluster(shape, atoms, molecules, clusters + index);
        const Vec3 centre = mean_by_mass(shape, &own.body, &own.body.offsets);
        FOR_EACH_MEMBER (k, shape) {
            const Vec3 shift = stretched(own.body.offsets.of[k] - centre, squeeze);
            store(atoms.positions, own.places[k], load(atoms.positions, own.places[k]) + shift);
        }
    }
}

END_KERNELS

// The kernels that step, measure and scale constraint networks. ConstraintNetworks launches them.
//
// Blocks read the velocities and forces of their halos, which other blocks own. So the kernel that solves them only
// leaves its results in a buffer, and a second kernel changes the atoms.
//
// The pressure and the barostat take a whole network as one particle, as they do a constraint group.
#pragma once

#include "md/engine/constraints/network_solver.kernel.h"
#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/indexed_atoms.kernel.h"

BEGIN_KERNELS

// An atom of a network. Those of one network lie together, each after its anchor.
typedef struct {
    double mass_share;  // of its network's
    uint id;
    uint anchor;  // the index of a member that a constraint joins it to; its own for the first of a network
    uint network;
} NetworkMember;

// What the solver leaves for a member: in a step its displacement and its gain, and in a measurement its velocity on
// the step and its acceleration.
typedef VectorPair Solution;

// Of a network's centre of mass, as in Motion.
typedef struct {
    StoredVec3 position;
    StoredVec3 velocity;
    StoredVec3 acceleration;
} NetworkCentre;

// `laps` are the whole box vectors to take off a member's unwrapped position, so that its network is whole.
#define NETWORK_PARAMETERS                                                                                         \
    GLOBAL const NetworkMember *members, uint member_count, GLOBAL const uint *network_starts, uint network_count, \
        GLOBAL StoredVec3 *laps, GLOBAL Solution *solutions, GLOBAL NetworkCentre *centres

typedef struct {
    GLOBAL const NetworkMember* members;
    uint member_count;
    GLOBAL const uint* starts;  // of each network among the members, and the end of the last
    uint count;
    GLOBAL StoredVec3* laps;
    GLOBAL Solution* solutions;
    GLOBAL NetworkCentre* centres;
} Networks;

#define NETWORKS \
    { members, member_count, network_starts, network_count, laps, solutions, centres }

// Marks StepControl::broken_constraint_group as the index of a NetworkLink.
#define BROKEN_LINK 0x80000000U

// The most threads in a group of `solve_networks`.
enum { NETWORK_GROUP = 512 };

// These two find the laps after the host has loaded the atoms. They then hold, since unwrapped positions do not jump.
KERNEL void find_laps_from_anchors(ATOM_PARAMETERS, MOLECULE_PARAMETERS, NETWORK_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const Networks networks = NETWORKS;
    FOR_EACH_ITEM (index, networks.member_count) {
        const Vec3 own = unwrapped_position(atoms, molecules.local_indices[networks.members[index].id]);
        const Vec3 anchor =
            unwrapped_position(atoms, molecules.local_indices[networks.members[networks.members[index].anchor].id]);
        const Vec3 fractions = lattice_coordinates(system_params->box, own - anchor);
        networks.laps[index] = pack(vec3(rint(fractions.x), rint(fractions.y), rint(fractions.z)));
    }
}

KERNEL void add_up_laps(NETWORK_PARAMETERS) {
    const Networks networks = NETWORKS;
    FOR_EACH_ITEM (network, networks.count) {
        for (uint index = networks.starts[network] + 1; index < networks.starts[network + 1]; ++index)
            networks.laps[index] =
                pack(unpack(networks.laps[index]) + unpack(networks.laps[networks.members[index].anchor]));
    }
}

FUNCTION Vec3 whole_position(Atoms atoms, uint atom, StoredVec3 laps) {
    return unwrapped_position(atoms, atom) - lattice_point(atoms.system_params->box, unpack(laps));
}

// An atom's vectors as they would be with no constraints.
FUNCTION VectorPair unconstrained(Atoms atoms, MoleculeBuffers molecules, TermForces terms, uint atom,
                                  double inverse_mass, bool measuring) {
    const IntegratorParams integrator = *atoms.integrator;
    if (measuring) {
        const Vec3 stored = load(atoms.velocities, atom);
        const Vec3 force = force_on(atoms, molecules, terms, atom);
        const Vec3 acceleration = inverse_mass * with_external(atoms, integrator, atom, force);
        const VectorPair vectors = {pack(velocity_on_step(integrator, atoms.is_at_half_step, stored, acceleration)),
                                    pack(acceleration)};
        return vectors;
    }
    const Move move = free_move_of(atoms, molecules, terms, integrator, atom);
    const VectorPair vectors = {pack(move.displacement), pack(gain_in(integrator, 1 / integrator.dt, move))};
    return vectors;
}

#define SOLVER_PARAMETERS                                                                           \
    GLOBAL const NetworkBlock *blocks, uint block_count, GLOBAL const NetworkSlot *slots,           \
        GLOBAL const NetworkLink *links, GLOBAL const uint *ends, GLOBAL const Coupling *couplings, \
        GLOBAL double *global_work

typedef struct {
    GLOBAL const NetworkBlock* blocks;
    uint block_count;
    GLOBAL const NetworkSlot* slots;
    GLOBAL const NetworkLink* links;
    GLOBAL const uint* ends;
    GLOBAL const Coupling* couplings;
    WORK double* work;  // of this group if it is local, or else of all blocks
} Solver;

#if WORK_IS_LOCAL
#define SOLVER \
    { blocks, block_count, slots, links, ends, couplings, (LOCAL double*)local_memory }
#else
#define SOLVER \
    { blocks, block_count, slots, links, ends, couplings, global_work }
#endif

// Fills `solutions`.
FUNCTION void solve_blocks(Atoms atoms, MoleculeBuffers molecules, TermForces terms, Solver solver,
                           GLOBAL Solution* solutions, bool measuring) {
    FOR_EACH_PART(index, solver.block_count) {
        const NetworkBlock block = solver.blocks[index];
        const BlockTables tables = {block, solver.slots + block.first_slot, solver.links + block.first_link,
                                    solver.ends, solver.couplings};
        const BlockWork work = work_at(solver.work + block.first_work, block);
        FOR_EACH_IN_GROUP (k, max(block.slot_count, block.link_count)) {
            // One loop, whose loads do not depend on a branch, so that a GPU has those of both kinds under way at once.
            const NetworkLink link = tables.links[min(k, block.link_count - 1)];
            const NetworkSlot slot = tables.slots[min(k, block.slot_count - 1)];
            const uint atom = molecules.local_indices[slot.id];
            const uint tail = molecules.local_indices[link.ids[0]];
            const uint head = molecules.local_indices[link.ids[1]];
            const VectorPair vectors = unconstrained(atoms, molecules, terms, atom, slot.inverse_mass, measuring);
            const Vec3 bond = way_to(atoms, position_in_box(atoms, tail), head);
            if (k < block.slot_count) work.vectors[k] = vectors;
            if (k < block.link_count) work.bonds[k] = pack(bond);
        }
        const BlockImpulses found =
            find_impulses(tables, work, measuring ? 2 * block.rounds : block.rounds, !measuring);
        FOR_EACH_IN_GROUP (k, block.own_count)
            solutions[tables.slots[k].member] = with_impulses(tables, work, found, k);
        FOR_EACH_IN_GROUP (k, found.is_met ? 0 : 1) {
            const uint worst = most_strained_link(tables, work);
            atomic_min(&atoms.control->broken_constraint_group, BROKEN_LINK + block.first_link + worst);
            report_blown(atoms, tables.links[worst].ids[0]);
        }
#if WORK_IS_LOCAL
        break;  // each block has a group of its own, and a compiler that knows so keeps less in registers
#endif
    }
}

GROUP_KERNEL(NETWORK_GROUP)
void solve_networks(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_FORCE_PARAMETERS, SOLVER_PARAMETERS,
                    GLOBAL Solution* solutions, uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    const Solver solver = SOLVER;
    if (may_step(atoms)) solve_blocks(atoms, molecules, terms, solver, solutions, false);
    leave_together();
}

// The same for a measurement.
GROUP_KERNEL(NETWORK_GROUP)
void project_networks(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_FORCE_PARAMETERS, SOLVER_PARAMETERS,
                      GLOBAL Solution* solutions WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(MEASURING);
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    const Solver solver = SOLVER;
    solve_blocks(atoms, molecules, terms, solver, solutions, true);
}

// Moves the members by their solutions.
KERNEL void move_networks(ATOM_PARAMETERS, MOLECULE_PARAMETERS, NETWORK_PARAMETERS, uint parity) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const Networks networks = NETWORKS;
    const IntegratorParams integrator = *atoms.integrator;
    FOR_EACH_ITEM (index, networks.member_count) {
        const uint atom = molecules.local_indices[networks.members[index].id];
        const Move move = joined_move(1 / integrator.dt, unpack(networks.solutions[index].first),
                                      unpack(networks.solutions[index].second));
        const Vec3 anchor = load(molecules.anchors, atom);
        if (has_strayed(atoms, move_atom(atoms, integrator, atom, load(atoms.positions, atom), move), anchor))
            end_lists(atoms);
        clear_fixed_point_force(atoms, molecules.fixed_point, atom);
    }
}

FUNCTION Motion motion_of(Atoms atoms, uint atom, StoredVec3 laps, Solution solution) {
    const Motion motion = {whole_position(atoms, atom, laps), unpack(solution.first), unpack(solution.second)};
    return motion;
}

// Fills `centres`, with a group of threads for each network. Their velocities and accelerations mean something only in
// a measurement.
GROUP_KERNEL(SUM_GROUP)
void find_network_centres(ATOM_PARAMETERS, MOLECULE_PARAMETERS, NETWORK_PARAMETERS WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const Networks networks = NETWORKS;
    FOR_EACH_PART(network, networks.count) {
        NetworkCentre sum = ALL_ZERO;
        FOR_EACH_IN_GROUP (k, networks.starts[network + 1] - networks.starts[network]) {
            const uint index = networks.starts[network] + k;
            const double share = networks.members[index].mass_share;
            const Motion own = motion_of(atoms, molecules.local_indices[networks.members[index].id],
                                         networks.laps[index], networks.solutions[index]);
            sum.position = pack(unpack(sum.position) + share * own.position);
            sum.velocity = pack(unpack(sum.velocity) + share * own.velocity);
            sum.acceleration = pack(unpack(sum.acceleration) + share * own.acceleration);
        }
        STORE_GROUP_SUMS(sum, networks.centres + network);
    }
}

// Ends a measurement for the members, as `measure_update_groups` does for all other atoms.
GROUP_KERNEL(SUM_GROUP)
void measure_networks(ATOM_PARAMETERS, MOLECULE_PARAMETERS, NETWORK_PARAMETERS, TERM_FORCE_PARAMETERS,
                      GLOBAL UpdateGroupSums* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const Networks networks = NETWORKS;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_PART(part, part_count) {
        UpdateGroupSums totals = ALL_ZERO;
        ConstraintGroupSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (index, part, part_count, networks.member_count) {
            const uint atom = molecules.local_indices[networks.members[index].id];
            const Vec3 force = measure_external(atoms, *atoms.integrator, atom, force_on(atoms, molecules, terms, atom),
                                                &totals.doubled);
            const Motion own = motion_of(atoms, atom, networks.laps[index], networks.solutions[index]);
            const NetworkCentre stored = networks.centres[networks.members[index].network];
            const Motion centre = {unpack(stored.position), unpack(stored.velocity), unpack(stored.acceleration)};
            add_member(&sums, class_of(atoms, atom).inverse_mass, force, own, centre);
            leave_measured(atoms, atom, force, atoms.is_at_half_step ? own.velocity : load(atoms.velocities, atom));
        }
        add_group_sums(&totals, sums);
        STORE_GROUP_SUMS(totals, parts + part);
    }
}

// Does for networks what `unscale_constraint_groups` does for groups. It needs `centres` at the present positions.
KERNEL void unscale_networks(ATOM_PARAMETERS, MOLECULE_PARAMETERS, NETWORK_PARAMETERS, GLOBAL const BoxState* box) {
    if (!is_being_scaled(box)) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const Networks networks = NETWORKS;
    FOR_EACH_ITEM (index, networks.member_count) {
        const uint atom = molecules.local_indices[networks.members[index].id];
        const Vec3 arm = whole_position(atoms, atom, networks.laps[index]) -
                         unpack(networks.centres[networks.members[index].network].position);
        store(atoms.positions, atom, load(atoms.positions, atom) + against_scaling(box, arm));
    }
}

END_KERNELS

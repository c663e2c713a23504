// What a pair kernel does with an atom's force once it has summed it. In a simple system the integrator is fused in, so
// the kernel either takes the atom's step (`step_atom`) or adds to the energies (`measure_atom`). In a molecular system
// it only stores the force (`leave_pair_force`), and the kernels of engine/integrate do the rest.
#pragma once

#include "md/engine/core/atoms.kernel.h"
#include "md/physics/integrate/integrator.kernel.h"

BEGIN_KERNELS

enum {
    SUM_LENNARD_JONES,
    SUM_COULOMB,
    SUM_XX,
    SUM_YY,
    SUM_ZZ,
    SUM_XY,
    SUM_XZ,
    SUM_YZ,
    SUM_KINETIC,
    SUM_FORCE_SQUARES,
    SUM_WALLS,
    SUM_FIELDS,
    SUM_FORCE_PRODUCTS,  // the first of six, in the order of SUM_XX to SUM_YZ: the sum of f (x) f / m over lone atoms
    SUM_COUNT = SUM_FORCE_PRODUCTS + 6
};

// Energies and the virial, indexed by the constants above. All are doubled, because a full list counts each pair from
// both of its atoms; the host halves them in `add_up`.
typedef struct {
    double of[SUM_COUNT];
} Sums;

FUNCTION ExternalResult external_force_on(Atoms atoms, uint atom) {
    const AtomClass atom_class = class_of(atoms, atom);
    return external_force_at(&atoms.system_params->external, unwrapped_position(atoms, atom), mass_of(atom_class),
                             atom_class.charge);
}

// What is left of an atom's total force, if it coasts along some axes.
FUNCTION Vec3 felt_by(Atoms atoms, uint atom, Vec3 force) {
    return along_axes(class_of(atoms, atom).forced_axes, force);
}

// An atom's total force, from that of the other atoms.
FUNCTION Vec3 with_external(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 force) {
    return integrator.has_external_forces ? felt_by(atoms, atom, force + external_force_on(atoms, atom).force) : force;
}

FUNCTION IntegratorParams integrator_of(Atoms atoms, IntegratorParams integrator, uint atom) {
    return integrator_for(integrator, class_of(atoms, atom).thermostat_groups);
}

// Stores the outcome of an atom's step, reports a blow-up, and returns the new position. With collisions, that position
// is only where the atom is heading: the clock stays at this step, and the collision kernels do the drift later.
FUNCTION Vec3 move_atom(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 start, Move move) {
    const Vec3 position = start + move.displacement;
    store(atoms.next_positions, atom, position);
    store(atoms.velocities, atom, move.velocity);
    if (!is_sound(integrator, move)) report_blown(atoms, atoms.tags[atom].id);
    return position;
}

// Collisions under forces need each atom's total force after the kick.
FUNCTION void keep_force(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 force) {
    if (integrator.keeps_forces) store(atoms.forces, atom, force);
}

// Takes one atom's step under its total force, and returns its new position.
FUNCTION Vec3 step_under(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 force) {
    keep_force(atoms, integrator, atom, force);
    integrator = integrator_of(atoms, integrator, atom);
    const double inverse_mass = class_of(atoms, atom).inverse_mass;
    const Vec3 random_kick = random_kick_for(integrator, atoms.step, atoms.tags[atom].id, inverse_mass);
    return move_atom(
        atoms, integrator, atom, load(atoms.positions, atom),
        take_step(integrator, atoms.is_at_half_step, inverse_mass, load(atoms.velocities, atom), force, random_kick));
}

// The same where `force` is only that from the other atoms. The external forces are found before anything is loaded for
// the step, even the integrator's parameters. Otherwise a GPU, short of registers, spills those values, which costs the
// pair kernel of the lj1m benchmark 4%.
FUNCTION Vec3 step_atom(Atoms atoms, uint atom, Vec3 force) {
    force = with_external(atoms, *atoms.integrator, atom, force);
    return step_under(atoms, *atoms.integrator, atom, force);
}

// Whether a launch of the pair forces has work to do. In a simple system this launch is the step, so it also advances
// the clock; in a molecular system a later launch does.
FUNCTION bool begin_pairs(Atoms atoms, bool molecular, uint parity) {
    return molecular ? may_step(atoms) : begin_step(atoms, parity);
}

// In a molecular system the pair force waits for a later launch, in a step and a measurement alike.
FUNCTION void leave_pair_force(Atoms atoms, uint atom, Vec3 force) {
    store(atoms.forces, atom, force);
}

// Like `with_external`, and also adds the energies of the external forces to `sums`.
FUNCTION Vec3 measure_external(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 force, Sums* sums) {
    if (!integrator.has_external_forces) return force;
    const ExternalResult external = external_force_on(atoms, atom);
    sums->of[SUM_WALLS] += 2 * external.wall_energy;
    sums->of[SUM_FIELDS] += 2 * external.field_energy;
    return felt_by(atoms, atom, force + external.force);
}

// Leaves an atom's total force and its velocity at the full step where the host can fetch them. The stored velocity
// stays as it is, since a measurement must not change the state.
FUNCTION void leave_measured(Atoms atoms, uint atom, Vec3 force, Vec3 velocity) {
    store(atoms.forces, atom, force);
    store(on_step_velocities(atoms), atom, velocity);
    if (!isfinite(force.x + force.y + force.z)) atomic_min(&atoms.control->singular_atom, atoms.tags[atom].id);
}

FUNCTION void measure_atom(Atoms atoms, IntegratorParams integrator, uint atom, Vec3 force, Sums* sums) {
    force = measure_external(atoms, integrator, atom, force, sums);
    const AtomClass atom_class = class_of(atoms, atom);
    const Vec3 velocity = velocity_on_step(integrator, atoms.is_at_half_step, load(atoms.velocities, atom),
                                           atom_class.inverse_mass * force);
    leave_measured(atoms, atom, force, velocity);
    sums->of[SUM_KINETIC] += mass_of(atom_class) * dot(velocity, velocity);

    const Vec3 pull = (2 * atom_class.inverse_mass) * force;
    sums->of[SUM_FORCE_SQUARES] += dot(pull, force);
    sums->of[SUM_FORCE_PRODUCTS] += pull.x * force.x;
    sums->of[SUM_FORCE_PRODUCTS + 1] += pull.y * force.y;
    sums->of[SUM_FORCE_PRODUCTS + 2] += pull.z * force.z;
    sums->of[SUM_FORCE_PRODUCTS + 3] += pull.x * force.y;
    sums->of[SUM_FORCE_PRODUCTS + 4] += pull.x * force.z;
    sums->of[SUM_FORCE_PRODUCTS + 5] += pull.y * force.z;
}

FUNCTION void measure_pair_force(Atoms atoms, bool molecular, IntegratorParams integrator, uint atom, Vec3 force,
                                 Sums* sums) {
    if (molecular) {
        leave_pair_force(atoms, atom, force);
    } else {
        measure_atom(atoms, integrator, atom, force, sums);
    }
}

END_KERNELS

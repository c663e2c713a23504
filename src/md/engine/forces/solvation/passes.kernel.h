// Generalised Born solvation as three passes of the staged loop. This file has what is done with an atom's sums at the
// end of each, and pass_shares.kernel.h what a pair adds to them. passes.gpu.h and passes.cpu.cpp have the kernels.
#pragma once

#include "md/engine/forces/pair/staged/loop.kernel.h"
#include "md/physics/solvation/born_atoms.kernel.h"

BEGIN_KERNELS

enum { RADIUS_PASS, POLAR_PASS, CHAIN_PASS };

// The payload of the radius pass and the chain pass, and that of the polar pass. The charge has the square root of
// Coulomb's constant in it.
enum { BORN_SCALED, BORN_BY_INTEGRAL, BORN_RHO };
enum { BORN_CHARGE, BORN_RADIUS, BORN_INVERSE_RADIUS };

// A row has the neck of the pair's own atom, and then that of the other.
enum { OWN_PEAK, OWN_HEIGHT, OTHER_PEAK, OTHER_HEIGHT };

// The polar pass sums its derivative by the Born radius where other pair forces have their Coulomb energy.
enum { SUM_BY_RADIUS = SUM_COULOMB };

// The indices of TermSums::energies.
enum { SOLVATION_ENERGY, SURFACE_ENERGY };

#define SOLVATION_PARAMETERS                                                                             \
    STAGED_PARAMETERS, BornRules rules, GLOBAL const BornSphere *spheres, GLOBAL BornRadius *radii,      \
        GLOBAL double *sphere_payloads, GLOBAL double *charge_payloads, GLOBAL double *solvation_forces, \
        GLOBAL TermSums *parts, uint parity

typedef struct {
    Staging staging;
    BornRules rules;
    GLOBAL const BornSphere* spheres;
    GLOBAL BornRadius* radii;
    GLOBAL double* sphere_payloads;
    GLOBAL double* charge_payloads;
    Vectors forces;
    GLOBAL TermSums* parts;  // the polar pass fills the first half, and the chain pass the second
} Solvation;

#define SOLVATION \
    { STAGING, rules, spheres, radii, sphere_payloads, charge_payloads, {solvation_forces, atom_count}, parts }

FUNCTION GLOBAL const double* payloads_in(Solvation solvation, int pass) {
    return pass == POLAR_PASS ? solvation.charge_payloads : solvation.sphere_payloads;
}

// No pair is excluded, and in the polar pass an atom is its own partner too.
FUNCTION StagedPartners partners_in(int pass, uint atom) {
    const StagedPartners partners = {ALL_ZERO, pass == POLAR_PASS ? NO_ATOM : atom};
    return partners;
}

// Adds an atom's sums, or a lane's share of them, to those of a part. They have each pair twice.
FUNCTION void add_solvation_sums(TermSums* part, const StagedTotals* totals) {
    const double* of = totals->sums;
    const Symmetric virial = {of[SUM_XX] / 2, of[SUM_YY] / 2, of[SUM_ZZ] / 2,
                              of[SUM_XY] / 2, of[SUM_XZ] / 2, of[SUM_YZ] / 2};
    part->energies[SOLVATION_ENERGY] += of[SUM_LENNARD_JONES] / 2;
    add_tensor(&part->virial, virial);
}

// `by_radius` is the atom's SUM_BY_RADIUS.
FUNCTION void finish_pass(Solvation solvation, int pass, uint atom, Vec3 outputs, double by_radius, TermSums* part) {
    const BornSphere sphere = solvation.spheres[atom];
    if (pass == RADIUS_PASS) {
        const BornRadius born = born_radius(sphere, outputs.x);
        solvation.radii[atom] = born;
        solvation.charge_payloads[STAGED_PAYLOAD * atom + BORN_RADIUS] = born.radius;
        solvation.charge_payloads[STAGED_PAYLOAD * atom + BORN_INVERSE_RADIUS] = fast_divide(1, born.radius);
    } else if (pass == POLAR_PASS) {
        const BornRadius born = solvation.radii[atom];
        solvation.sphere_payloads[STAGED_PAYLOAD * atom + BORN_BY_INTEGRAL] =
            energy_by_integral(solvation.rules, sphere, born, by_radius);
        part->energies[SURFACE_ENERGY] += surface_energy(solvation.rules, sphere, born.radius);
        store(solvation.forces, atom, outputs);
    } else {
        store(solvation.forces, atom, load(solvation.forces, atom) + outputs);
    }
}

FUNCTION GLOBAL TermSums* part_of_pass(Solvation solvation, int pass, uint part) {
    return solvation.parts + (pass == CHAIN_PASS ? solvation.staging.shape.part_count : 0) + part;
}

#ifdef KERNELS_ON_HOST
void find_born_radii(ATOM_PARAMETERS, SOLVATION_PARAMETERS);
void find_polar_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS);
void find_chain_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS);
void measure_polar_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS);
void measure_chain_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS);
#endif

END_KERNELS

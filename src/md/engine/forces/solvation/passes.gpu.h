// The kernels of generalised Born solvation on a GPU; see passes.kernel.h. Defines: HAS_NECKS and HAS_SALT.
#pragma once

// clang-format off
#include "md/engine/forces/solvation/passes.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"
#include "md/physics/solvation/born_pairs.kernel.h"
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "md/engine/forces/pair/pair_totals.kernel.h"
#include "md/engine/forces/solvation/pass_shares.kernel.h"
// clang-format on

typedef struct {
    BornRules rules;
    int pass;
} Evaluator;

FUNCTION PairShare evaluate_staged(Evaluator evaluator, Payload own, Payload other, const real* row,
                                   Separation separation, bool is_far) {
    return solvation_share(evaluator.rules, evaluator.pass, own, other, row, separation, is_far);
}

FUNCTION bool is_far_pair(Evaluator evaluator, Separation separation) {
    return evaluator.pass == POLAR_PASS || separation.r2 > (real)evaluator.rules.far_squared;
}

#include "md/engine/forces/pair/staged/loop.gpu.h"

// `pass` and `measures` are constants, so the compiler drops what they rule out.
FUNCTION void take_pass(Atoms atoms, Solvation solvation, int pass, bool measures, uint count,
                        LOCAL StagedAtom* staged) {
    Evaluator evaluator = {solvation.rules, pass};
    evaluator.rules.has_necks = HAS_NECKS;
    if (!HAS_SALT) evaluator.rules.kappa = 0;
    TermSums part = ALL_ZERO;
    FOR_EACH_STAGED_ATOM(atom, count) {
        const StagedTotals totals = sum_over_staged(atoms, solvation.staging, evaluator, payloads_in(solvation, pass),
                                                    atom, partners_in(pass, atom), staged);
        add_solvation_sums(&part, &totals);
        const Vec3 outputs =
            pass == RADIUS_PASS ? vec3(sum_over_warp(totals.outputs.x), 0, 0) : outputs_over_warp(totals);
        const double by_radius = pass == POLAR_PASS ? sum_over_warp(totals.sums[SUM_BY_RADIUS]) : 0;
        if (finishes(atoms, atom)) finish_pass(solvation, pass, atom, outputs, by_radius, &part);
    }
    if (measures) {
        store_group_sums((const double*)&part, NUMBERS_IN(part), (LOCAL double*)staged,
                         (GLOBAL double*)part_of_pass(solvation, pass, group_index()));
    }
    leave_together();
}

// The later passes read the clock and the positions at once, and the staged loop waits for the pass before. A launch
// with no work must wait too, so that the passes end in order.
#define TAKE_PASS(pass, measures)                                                              \
    if (pass == RADIUS_PASS) await_earlier();                                                  \
    const Atoms atoms = ATOMS_AT_PARITY(parity);                                               \
    const Solvation solvation = SOLVATION;                                                     \
    take_pass(atoms, solvation, pass, measures, needs_forces(atoms, parity) ? atoms.count : 0, \
              (LOCAL StagedAtom*)local_memory);                                                \
    await_earlier()

BOUNDED_KERNEL(256, GROUPS_ON_UNIT) void find_born_radii(ATOM_PARAMETERS, SOLVATION_PARAMETERS WITH_LOCAL_MEMORY) {
    TAKE_PASS(RADIUS_PASS, false);
}

BOUNDED_KERNEL(256, GROUPS_ON_UNIT) void find_polar_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS WITH_LOCAL_MEMORY) {
    TAKE_PASS(POLAR_PASS, false);
}

BOUNDED_KERNEL(256, GROUPS_ON_UNIT) void find_chain_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS WITH_LOCAL_MEMORY) {
    TAKE_PASS(CHAIN_PASS, false);
}

GROUP_KERNEL(256) void measure_polar_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS WITH_LOCAL_MEMORY) {
    TAKE_PASS(POLAR_PASS, true);
}

GROUP_KERNEL(256) void measure_chain_forces(ATOM_PARAMETERS, SOLVATION_PARAMETERS WITH_LOCAL_MEMORY) {
    TAKE_PASS(CHAIN_PASS, true);
}

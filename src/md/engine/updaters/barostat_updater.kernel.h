// The Monte Carlo barostat on the device. physics/integrate/barostat.kernel.h has the formulas.
//
// A trial opens a step. It measures, scales the box, and measures again. On one rank, the second measurement mostly
// makes do with the neighbour lists of the first, and the step then takes its forces from the measurement of the box
// that is kept. So the step gives the virial with no pass of its own over the forces, and a rejected move costs no
// rebuild.
#pragma once

#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/totals.kernel.h"
#include "md/physics/integrate/barostat.kernel.h"

BEGIN_KERNELS

enum { NO_TRIAL, MOVE_PROPOSED, MOVE_ACCEPTED, MOVE_REJECTED };

typedef struct {
    BarostatTuning tuning;
    VolumeTrial trial;
    int phase;
    uint rebuilds;  // `StepControl::rebuilds` when the move was proposed
} BarostatState;

// Runs after each of a trial's two measurements. After the first it proposes a move, and asks for the box to be scaled.
// After the second it judges the move, and asks for the way back if it is rejected.
KERNEL void try_volume_move(GLOBAL StepControl* control, GLOBAL const SystemParams* system_params,
                            GLOBAL const Totals* totals, GLOBAL BoxState* box, GLOBAL const BarostatParams* params,
                            GLOBAL BarostatState* state, uint updater) {
    const int64 step = control->step[0];
    if (!is_first_thread() || step != control->update_steps[updater] || has_failed(control)) return;

    Symmetric virial = virial_in(totals);
    add_tensor(&virial, totals->update_groups.constraint_group_virial);
    add_tensor(&virial, totals->networks.constraint_group_virial);
    const BoxReading reading = {pack(vec3(virial.xx, virial.yy, virial.zz)), system_params->volume,
                                area_in_plane(unpack(box->shape.vectors[0]), unpack(box->shape.vectors[1]))};

    if (state->phase == MOVE_PROPOSED) {
        const bool is_accepted = accepts_volume(*params, state->trial, reading);
        if (!is_accepted) {
            const bool has_same_lists = box->scaling_kind == SCALE_ON_TRIAL && control->rebuilds == state->rebuilds;
            box->scaling = pack(factors_of(state->trial, -1));
            box->scaling_kind = has_same_lists ? SCALE_BACK : SCALE_FOR_GOOD;
        }
        state->tuning = tuned(state->tuning, state->trial, is_accepted);
        state->phase = is_accepted ? MOVE_ACCEPTED : MOVE_REJECTED;
    } else {
        state->trial = propose_volume(*params, state->tuning, step, reading);
        const Vec3 factors = factors_of(state->trial, 1);
        GLOBAL const StoredVec3* vectors = box->shape.vectors;
        if (holds_cutoff(*params, scaled_by(unpack(vectors[0]), factors), scaled_by(unpack(vectors[1]), factors),
                         scaled_by(unpack(vectors[2]), factors))) {
            box->scaling = pack(factors);
            box->scaling_kind = system_params->is_split ? SCALE_FOR_GOOD : SCALE_ON_TRIAL;
            box->before_trial = box->shape;
            state->phase = MOVE_PROPOSED;
            state->rebuilds = control->rebuilds;
            return;
        }
        control->halting_updater = updater + 1;
    }
    finish_update(control, updater, next_step_of(params->trials, step));
}

// Follows each scaling of a trial on one rank. After the move, it keeps the first measurement's forces, and checks the
// lists. After the way back, it puts those forces back. It holds up the step attempt that comes next, unless the trial
// is over and `Atoms::forces` are those of the present positions.
KERNEL void carry_trial_forces(ATOM_PARAMETERS, GLOBAL const BoxState* box, GLOBAL const BarostatState* state,
                               GLOBAL double* anchors, GLOBAL double* forces_before_move) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Vectors anchor_vectors = {anchors, atoms.count};
    const Vectors kept_forces = {forces_before_move, atoms.count};
    const bool is_back = state->phase == MOVE_REJECTED && box->scaling_kind == SCALE_BACK;
    if (is_first_thread() && state->phase != MOVE_ACCEPTED && !is_back) control->last_step = -1;
    if (state->phase != MOVE_PROPOSED && !is_back) return;

    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_back) {
            store(atoms.forces, atom, load(kept_forces, atom));
            continue;
        }
        store(kept_forces, atom, load(atoms.forces, atom));
        if (box->has_lists && !holds_on_trial(box, load(atoms.positions, atom), load(anchor_vectors, atom)))
            control->stale_step = atoms.step;
    }
}

// Follows that step attempt, and lets the steps go on. A move that is kept makes the lists stale: an exact restart
// makes them again in the box that it finds, so they must not outlast a step in another.
KERNEL void close_trial(GLOBAL StepControl* control, GLOBAL const BoxState* box, GLOBAL BarostatState* state) {
    if (!is_first_thread()) return;
    control->step[0] = control->step[1];
    renew_last_step(control);
    if (state->phase == MOVE_ACCEPTED && box->has_cells)
        control->stale_step = min(control->stale_step, control->step[0]);
    if (state->phase != MOVE_PROPOSED) state->phase = NO_TRIAL;
}

END_KERNELS

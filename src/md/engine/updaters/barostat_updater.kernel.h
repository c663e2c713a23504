// The Monte Carlo barostat on the device. physics/integrate/barostat.kernel.h has the formulas.
#pragma once

#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/totals.kernel.h"
#include "md/physics/integrate/barostat.kernel.h"

BEGIN_KERNELS

typedef struct {
    BarostatTuning tuning;
    VolumeTrial trial;
    int is_in_trial;  // the box has been scaled, and the move is yet to be judged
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
    const BoxReading reading = {pack(vec3(virial.xx, virial.yy, virial.zz)), system_params->volume};

    if (state->is_in_trial) {
        const bool is_accepted = accepts_volume(*params, state->trial, reading);
        if (!is_accepted) box->scaling = pack(factors_of(state->trial, -1));
        state->tuning = tuned(state->tuning, state->trial, is_accepted);
        state->is_in_trial = 0;
    } else {
        state->trial = propose_volume(*params, state->tuning, step, reading);
        const Vec3 factors = factors_of(state->trial, 1);
        state->is_in_trial =
            holds_cutoff(*params, scaled_by(unpack(box->vectors[0]), factors),
                         scaled_by(unpack(box->vectors[1]), factors), scaled_by(unpack(box->vectors[2]), factors));
        if (state->is_in_trial) {
            box->scaling = pack(factors);
            return;
        }
        control->halting_updater = updater + 1;
    }
    finish_update(control, updater, next_step_of(params->trials, step));
}

END_KERNELS

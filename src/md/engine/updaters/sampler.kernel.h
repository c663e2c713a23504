// Keeps a measurement for the host to fetch later; see sampler.hpp.
#pragma once

#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/totals.kernel.h"

BEGIN_KERNELS

typedef struct {
    Totals totals;
    StoredVec3 box[3];
    int64 step;
} SampledTotals;

// A sample shows the state that the step's other updaters leave. So it waits while one of those is still at work, or
// has asked for another box. After a barostat's accepted move, the trial's own measurement serves.
KERNEL void take_sample(GLOBAL StepControl* control, GLOBAL const Totals* totals, GLOBAL const BoxState* box,
                        GLOBAL SampledTotals* samples, int64 every, uint updater) {
    const int64 step = control->step[0];
    if (!is_first_thread() || step != control->update_steps[updater] || has_failed(control)) return;
    if (is_update_due(control, (1U << updater) - 1) || is_being_scaled(box)) return;

    GLOBAL SampledTotals* sample = samples + control->samples++;
    sample->totals = *totals;
    for (int axis = 0; axis < 3; ++axis) sample->box[axis] = box->vectors[axis];
    sample->step = step;
    finish_update(control, updater, control->target_step - step > every ? step + every : NEVER);
}

END_KERNELS

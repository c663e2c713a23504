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

// One group of threads runs this, and shares the copying.
GROUP_KERNEL(SUM_GROUP)
void take_sample(GLOBAL StepControl* control, GLOBAL const Totals* totals, GLOBAL const BoxState* box,
                 GLOBAL SampledTotals* samples, int64 every, uint updater) {
    const int64 step = control->step[0];
    const bool is_due = step == control->update_steps[updater] && !has_failed(control);
    GLOBAL SampledTotals* sample = samples + control->samples;
    FOR_EACH_IN_GROUP (index, is_due ? (uint)NUMBERS_IN(Totals) : 0)
        ((GLOBAL double*)&sample->totals)[index] = ((GLOBAL const double*)totals)[index];
    sync_group();  // all threads have read the clock
    if (!is_due || !is_first_thread()) return;

    for (int axis = 0; axis < 3; ++axis) sample->box[axis] = box->shape.vectors[axis];
    sample->step = step;
    control->samples += 1;
    finish_update(control, updater, control->target_step - step > every ? step + every : NEVER);
}

END_KERNELS

// Delay-and-sum on a GPU for many frames of IQ on a fine grid, with linear interpolation in fp32.
//
// With one point to a thread, a term takes two samples from the cache, and that is all that the cache can give. Here a
// thread has a bundle of points whose echoes lie within one sample of each other. So they share a sample, and each goes
// from there along the slope before it or the one after. A group keeps the samples and the slopes that it needs in
// local memory: a window of WINDOW_SAMPLES for each of a few elements. On an H100 that takes the case `volume` from
// 10.1 ms to 6.7.
#pragma once

#include "beamform/sum/shared_by_sums.gpu.h"

enum { POINTS = POINTS_IN_BUNDLE, PAIRS = FRAMES / 2, STAGED_ELEMENTS = THREADS_IN_GROUP / WINDOW_SAMPLES };

// If so, the last stage is as full as the others.
#define FILLS_STAGES (!HAS_F_NUMBER && ALL_ELEMENTS % STAGED_ELEMENTS == 0)

// Of two frames, which makes the widest load.
typedef struct ALIGNED(16) {
    Phasor frames[2];
} Pair;

// Each thread fills one column. A slope leads to the next sample.
typedef struct {
    Pair samples[PAIRS][THREADS_IN_GROUP];
    Pair slopes[PAIRS][THREADS_IN_GROUP];
    Element elements[STAGED_ELEMENTS];
    real starts[STAGED_ELEMENTS];  // of the windows, in their channels
} Stage;

typedef struct {
    Position points[POINTS];
    real arrivals[POINTS];
    Phasor sums[POINTS][FRAMES];
} Bundle;

// Beyond its ends a record is continued by samples that count for nothing, and so is the probe.
FUNCTION void fill_stage(ScanRules rules, Window window, GLOBAL const Element* elements, uint first_element,
                         GLOBAL const Sample* shot, LOCAL Stage* stage) {
    const uint column = thread_in_group();
    const uint staged = column / WINDOW_SAMPLES;
    const uint index = min(first_element + staged, (uint)ALL_ELEMENTS - 1);
    const Position centre = {window.x, window.y, window.z};
    const real start = floor(window.lead + delay_of(bearing_of(rules, centre, elements[index])));
    if (column % WINDOW_SAMPLES == 0) {
        stage->elements[staged] = elements[index];
        stage->starts[staged] = start;
    }

    const int sample = (int)start + (int)(column % WINDOW_SAMPLES);
    GLOBAL const Sample* here = shot + (index * ALL_SAMPLES + min(max(sample, 0), ALL_SAMPLES - 1));
    GLOBAL const Sample* next = shot + (index * ALL_SAMPLES + min(max(sample + 1, 0), ALL_SAMPLES - 1));
    UNROLLED
    for (uint pair = 0; pair < PAIRS; ++pair) {
        Pair samples, slopes;
        UNROLLED
        for (uint k = 0; k < 2; ++k) {
            const uint64 offset = (2 * pair + k) * FRAME_SAMPLES;
            samples.frames[k] = phasor_of(here[offset]);
            slopes.frames[k] = slope_between(here[offset], next[offset]);
        }
        stage->samples[pair][column] = samples;
        stage->slopes[pair][column] = slopes;
    }
}

// Adds the echoes at one element of the stage, for all points and frames.
FUNCTION void add_element(ScanRules rules, LOCAL const Stage* stage, uint staged, Element first_element,
                          Bundle* bundle) {
    real places[POINTS];
    Phasor phases[POINTS];
    bool has_weight = false;
    UNROLLED
    for (uint point = 0; point < POINTS; ++point) {
        const WayBack way = way_back(rules, bundle->points[point], stage->elements[staged], first_element);
        places[point] = bundle->arrivals[point] + way.delay;
        phases[point] = phase_if_recorded(rules, way, places[point]);
        has_weight = has_weight || way.weight != 0;
    }
    if (HAS_F_NUMBER && !has_weight) return;

    real earliest = places[0];
    UNROLLED
    for (uint point = 1; point < POINTS; ++point) earliest = fmin(earliest, places[point]);
    const real start = stage->starts[staged];
    const Whole before = whole_below(earliest - start);
    // The host has made the window wide enough. This keeps round-off at a focus from leading out of it.
    const uint shared = staged * WINDOW_SAMPLES + min(before.index, (uint)WINDOW_SAMPLES - 2) + 1;
    const real shared_place = start + before.number + 1;

    UNROLLED
    for (uint pair = 0; pair < PAIRS; ++pair) {
        const Pair samples = stage->samples[pair][shared];
        UNROLLED
        for (uint point = 0; point < POINTS; ++point) {
            const real step = places[point] - shared_place;
            const Pair slopes = stage->slopes[pair][step < 0 ? shared - 1 : shared];
            UNROLLED
            for (uint k = 0; k < 2; ++k) {
                Phasor* sum = &bundle->sums[point][2 * pair + k];
                *sum = plus_product(*sum, phases[point], plus_multiple(samples.frames[k], step, slopes.frames[k]));
            }
        }
    }
}

// `reaches` has one for each group, and `windows` that many for each transmit. The last batch of frames is moved back
// to end with the last one, and a frame that it repeats is not stored again.
BOUNDED_KERNEL(THREADS_IN_GROUP, GROUPS_OF_BUNDLES_IN_UNIT)
void delay_and_sum(SUM_PARAMETERS, GLOBAL const Window* windows WITH_LOCAL_MEMORY) {
    rules = as_compiled(rules);
    const uint groups_in_image = rules.padded_points / (THREADS_IN_GROUP * POINTS);
    const uint group = group_index() % groups_in_image;
    const uint first_slot = (group * THREADS_IN_GROUP + thread_in_group()) * POINTS;
    const uint new_frame = group_index() / groups_in_image * FRAMES;
    const uint first_frame = min(new_frame, rules.frames - FRAMES);
    const Reach reach = reach_at(reaches, group);
    GLOBAL const Element* probe = (GLOBAL const Element*)elements;
    const Element first_element = probe[0];
    LOCAL Stage* stage = (LOCAL Stage*)local_memory;
    Bundle bundle;
    UNROLLED
    for (uint point = 0; point < POINTS; ++point) bundle.points[point] = point_at(rules, points, first_slot + point);

    UNROLLED_BY(1)
    for (uint transmit = 0; transmit < ALL_TRANSMITS; ++transmit) {
        UNROLLED
        for (uint point = 0; point < POINTS; ++point) {
            bundle.arrivals[point] =
                arrival_of(rules, waves, models, tables, transmit, bundle.points[point], first_slot + point);
            const Phasor zero = {0, 0};
            UNROLLED
            for (uint frame = 0; frame < FRAMES; ++frame) bundle.sums[point][frame] = zero;
        }

        GLOBAL const Sample* shot = shot_of(frames, first_frame, transmit);
        for (uint first = reach.first_element; first < reach.end_element; first += STAGED_ELEMENTS) {
            fill_stage(rules, windows[transmit * groups_in_image + group], probe, first, shot, stage);
            sync_group();
            UNROLLED_BY(1)  // by 2 or 4 it is no faster
            for (uint staged = 0; staged < STAGED_ELEMENTS; ++staged) {
                if (first + staged < reach.end_element || FILLS_STAGES)
                    add_element(rules, stage, staged, first_element, &bundle);
            }
            sync_group();
        }

        UNROLLED
        for (uint point = 0; point < POINTS; ++point) {
            const uint place = places[first_slot + point];
            const Phasor phase = phase_of_arrival(rules, bundle.arrivals[point]);
            UNROLLED
            for (uint frame = 0; frame < FRAMES; ++frame) {
                if (place == NO_PLACE || first_frame + frame < new_frame) continue;
                GLOBAL Sample* pixel = (GLOBAL Sample*)images + (uint64)(first_frame + frame) * rules.points + place;
                *pixel = sample_of(plus_product(total_so_far(pixel, transmit), phase, bundle.sums[point][frame]));
            }
        }
    }
}

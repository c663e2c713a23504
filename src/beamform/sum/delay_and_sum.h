// Delay-and-sum on a GPU. A thread has one point, and keeps the sums of FRAMES frames and TRANSMITS transmits in
// registers, so that they share the work on each element. The points of a group are neighbours, whose samples lie in
// the same few lines of the cache.
#pragma once

#include "beamform/sum/scan_rules.h"

typedef real Number;

FUNCTION real if_below(real left, real right, real value) {
    return left < right ? value : 0;
}

#include "beamform/sum/echoes.h"

#if IS_COMPLEX
typedef struct ALIGNED(2 * sizeof(real)) {
    real re, im;
} Sample;
#else
typedef struct {
    real re;
} Sample;
#endif

FUNCTION Phasor interpolate(GLOBAL const Sample* first, Taps taps) {
    Phasor value = {0, 0};
    UNROLLED
    for (int tap = 0; tap < TAPS; ++tap) {
        const Sample sample = first[tap];
        value.re += taps.weights[tap] * sample.re;
#if IS_COMPLEX
        value.im += taps.weights[tap] * sample.im;
#endif
    }
    return value;
}

// Adds the echoes at every element, for the transmits and the frames from `channels` on.
FUNCTION void add_echoes(ScanRules rules, Position point, GLOBAL const Element* elements, GLOBAL const Sample* channels,
                         const real arrivals[TRANSMITS], Phasor sums[TRANSMITS][FRAMES]) {
    const uint transmit_stride = rules.elements * rules.samples;
    const uint64 frame_stride = rules.transmits * transmit_stride;

    // With no branch in the loop, one element's delay is worked out while the samples of the last are on their way.
    // That takes the case `volume` from 14.4 to 11.5 ms on an H200, but only if there are registers to spare.
#if ONE_BATCH && !HAS_F_NUMBER
#pragma unroll 2
#endif
    for (uint index = 0; index < rules.elements; ++index) {
        const Element element = elements[index];
        const Bearing bearing = bearing_of(point, element);
        const real weight = weight_of(rules, bearing, element);
        if ((HAS_F_NUMBER || !ONE_BATCH) && weight == 0) continue;
        const real delay = delay_of(bearing);
        Phasor phase = {weight, 0};
        if (IS_COMPLEX) phase = turned_by((real)rules.turns_per_sample * delay, weight);

        UNROLLED
        for (uint transmit = 0; transmit < TRANSMITS; ++transmit) {
            // No branch, so that the loads of all transmits can be under way at once.
            const real place = arrivals[transmit] + delay;
            const real kept = fmin(fmax(place, (real)rules.first_place), (real)rules.last_place);
            const Phasor factor = {kept == place ? phase.re : 0, kept == place ? phase.im : 0};
            const Taps taps = taps_at(kept, TAPS);
            GLOBAL const Sample* first =
                channels + (transmit * transmit_stride + index * rules.samples + (uint)taps.first);
            UNROLLED
            for (uint frame = 0; frame < FRAMES; ++frame) {
                const Phasor value = interpolate(first + frame * frame_stride, taps);
                sums[transmit][frame] = plus_product(sums[transmit][frame], factor, value);
            }
        }
    }
}

// The last batch of frames or transmits is moved back to end with the last one. A frame that it repeats is not stored
// again, and a transmit is not added again.
ROOMY_KERNEL(POINTS_IN_GROUP, 4) void delay_and_sum(SUM_PARAMETERS) {
    // They are so already, but this way the compiler knows.
    if (!HAS_F_NUMBER) rules.aperture_slope = 0;
    if (!HAS_TAPER) rules.taper = 0;
    if (ONE_BATCH) rules.transmits = TRANSMITS;

    const uint groups_in_image = rules.padded_points / POINTS_IN_GROUP;
    const uint slot = group_index() % groups_in_image * POINTS_IN_GROUP + thread_in_group();
    const uint new_frame = group_index() / groups_in_image * FRAMES;
    const uint first_frame = min(new_frame, rules.frames - FRAMES);
    if (slot >= rules.points) return;
    const Position point = {points[slot], points[rules.padded_points + slot], points[2 * rules.padded_points + slot]};

    const Phasor zero = {0, 0};
    Phasor totals[FRAMES];
    UNROLLED
    for (uint frame = 0; frame < FRAMES; ++frame) totals[frame] = zero;

    for (uint new_transmit = 0; new_transmit < rules.transmits; new_transmit += TRANSMITS) {
        const uint first_transmit = min(new_transmit, rules.transmits - TRANSMITS);
        real arrivals[TRANSMITS];
        Phasor sums[TRANSMITS][FRAMES];
        UNROLLED
        for (uint transmit = 0; transmit < TRANSMITS; ++transmit) {
            const int model = models[first_transmit + transmit];
            arrivals[transmit] = model >= 0
                                     ? tables[(uint64)model * rules.padded_points + slot]
                                     : arrival_at(point, waves + WAVE_NUMBERS * (first_transmit + transmit), model);
            UNROLLED
            for (uint frame = 0; frame < FRAMES; ++frame) sums[transmit][frame] = zero;
        }

        const uint64 first_shot = (uint64)first_frame * rules.transmits + first_transmit;
        add_echoes(rules, point, (GLOBAL const Element*)elements,
                   (GLOBAL const Sample*)frames + first_shot * rules.elements * rules.samples, arrivals, sums);

        UNROLLED
        for (uint transmit = 0; transmit < TRANSMITS; ++transmit) {
            if (first_transmit + transmit < new_transmit) continue;
            Phasor phase = {1, 0};
            if (IS_COMPLEX) phase = phase_of_arrival(rules, arrivals[transmit]);
            UNROLLED
            for (uint frame = 0; frame < FRAMES; ++frame)
                totals[frame] = plus_product(totals[frame], phase, sums[transmit][frame]);
        }
    }

    GLOBAL Sample* pixel = (GLOBAL Sample*)images + (uint64)first_frame * rules.points + places[slot];
    UNROLLED
    for (uint frame = 0; frame < FRAMES; ++frame) {
        Sample total;
        total.re = totals[frame].re;
#if IS_COMPLEX
        total.im = totals[frame].im;
#endif
        if (first_frame + frame >= new_frame) pixel[(uint64)frame * rules.points] = total;
    }
}

// Brings channel data into the form that the sums take: floats or doubles, and IQ if RF is to be demodulated.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

enum { FILTER_SECTIONS = 3, FILTER_PADDING = 18 };

typedef struct {
    double sections[FILTER_SECTIONS][5];  // as in LowPass
    uint samples;                         // of a channel
    uint channels;                        // of all frames
    int recorded_bytes;                   // of a number: 2, 4 or 8
    int prepared_bytes;                   // 4 or 8
} Preparing;

// The two delayed values of each section, in the transposed direct form II.
typedef struct {
    double delayed[FILTER_SECTIONS][2];
} FilterState;

FUNCTION double load_number(GLOBAL const char* numbers, int bytes, uint64 index) {
    if (bytes == 2) return ((GLOBAL const short*)numbers)[index];
    return bytes == 4 ? ((GLOBAL const float*)numbers)[index] : ((GLOBAL const double*)numbers)[index];
}

FUNCTION void store_number(GLOBAL char* numbers, int bytes, uint64 index, double value) {
    if (bytes == 4) {
        ((GLOBAL float*)numbers)[index] = (float)value;
    } else {
        ((GLOBAL double*)numbers)[index] = value;
    }
}

// `count` numbers, which lie `stride` apart in `recorded`, are shared out in rows, since there may be more than a uint
// can count.
KERNEL void convert_numbers(Preparing job, uint64 count, uint stride, GLOBAL const char* recorded,
                            GLOBAL char* prepared) {
    const uint64 row = 1 << 24;
    for (uint64 first = 0; first < count; first += row) {
        const uint length = (uint)min(row, count - first);
        FOR_EACH_ITEM (k, length) {
            const double number = load_number(recorded, job.recorded_bytes, stride * (first + k));
            store_number(prepared, job.prepared_bytes, first + k, number);
        }
    }
}

// As if the input had always been `level`.
FUNCTION FilterState settled_at(const Preparing* job, double level) {
    FilterState state;
    UNROLLED
    for (int k = 0; k < FILTER_SECTIONS; ++k) {
        state.delayed[k][0] = (1 - job->sections[k][0]) * level;
        state.delayed[k][1] = (job->sections[k][2] - job->sections[k][4]) * level;
    }
    return state;
}

FUNCTION double filtered(const Preparing* job, FilterState* state, double input) {
    UNROLLED
    for (int k = 0; k < FILTER_SECTIONS; ++k) {
        const double output = job->sections[k][0] * input + state->delayed[k][0];
        state->delayed[k][0] = job->sections[k][1] * input - job->sections[k][3] * output + state->delayed[k][1];
        state->delayed[k][1] = job->sections[k][2] * input - job->sections[k][4] * output;
        input = output;
    }
    return input;
}

// One part, I or Q, of a channel after mixing.
typedef struct {
    GLOBAL const char* recorded;
    GLOBAL const double* carrier;  // every other one
    int bytes;
    double mean;  // a converter's offset, which mixing would turn into a wave at the edge of the band
} MixedChannel;

FUNCTION double mixed_at(MixedChannel channel, uint sample) {
    return channel.carrier[2 * sample] * (load_number(channel.recorded, channel.bytes, sample) - channel.mean);
}

// A thread takes the I or the Q of one channel. It filters forwards and then backwards, which delays nothing. Each end
// is continued by its point reflection. `carrier` has 2 exp(-2 pi i fc t) for each sample.
KERNEL void demodulate(Preparing job, GLOBAL const double* carrier, GLOBAL const char* recorded,
                       GLOBAL char* prepared) {
    const uint last = job.samples - 1;
    FOR_EACH_ITEM (item, 2 * job.channels) {
        const uint64 first = (uint64)(item / 2) * job.samples;
        MixedChannel channel = {recorded + first * job.recorded_bytes, carrier + item % 2, job.recorded_bytes, 0};
        for (uint k = 0; k <= last; ++k) channel.mean += load_number(channel.recorded, channel.bytes, k);
        channel.mean /= job.samples;
        GLOBAL char* iq = prepared + (2 * first + item % 2) * job.prepared_bytes;

        FilterState state = settled_at(&job, 2 * mixed_at(channel, 0) - mixed_at(channel, FILTER_PADDING));
        for (uint k = FILTER_PADDING; k > 0; --k)
            filtered(&job, &state, 2 * mixed_at(channel, 0) - mixed_at(channel, k));
        for (uint k = 0; k <= last; ++k)
            store_number(iq, job.prepared_bytes, 2 * k, filtered(&job, &state, mixed_at(channel, k)));
        double beyond[FILTER_PADDING];
        for (uint k = 0; k < FILTER_PADDING; ++k) {
            beyond[k] = filtered(&job, &state, 2 * mixed_at(channel, last) - mixed_at(channel, last - 1 - k));
        }

        state = settled_at(&job, beyond[FILTER_PADDING - 1]);
        for (uint k = FILTER_PADDING; k-- > 0;) filtered(&job, &state, beyond[k]);
        for (uint k = last + 1; k-- > 0;) {
            store_number(iq, job.prepared_bytes, 2 * k,
                         filtered(&job, &state, load_number(iq, job.prepared_bytes, 2 * k)));
        }
    }
}

END_KERNELS

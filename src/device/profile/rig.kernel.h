// Makes the data for a timed kernel, and samples its results.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

FUNCTION uint thread_index() {
    return group_index() * group_size() + thread_in_group();
}

FUNCTION uint thread_count() {
    return group_count() * group_size();
}

// Shuffles the numbers below 2^bits: each step can be undone.
FUNCTION uint shuffled(uint number, uint bits) {
    const uint mask = (uint)(((uint64)1 << bits) - 1);
    number = ((number + 1) * 0x9E3779B1U) & mask;
    number = ((number ^ (number >> (bits / 2 + 1))) * 0x85EBCA6BU) & mask;
    return number ^ (number >> (bits / 2 + 1));
}

// What the word `index` of an input holds. So the host knows any input without a copy of it.
FUNCTION uint pattern_at(uint index) {
    return shuffled(index, 32);
}

FUNCTION uint sum_of(uint4 quad) {
    return quad.x + quad.y + quad.z + quad.w;
}

// The word of an output that is checked as sample number `sample`. The first and the last are among them.
FUNCTION uint sampled_word(uint sample, uint words) {
    return sample < 2 ? sample * (words - 1) : pattern_at(sample) % words;
}

KERNEL void fill_words(GLOBAL uint* words, uint count, int with_pattern) {
    FOR_EACH_ITEM (index, count) words[index] = with_pattern ? pattern_at(index) : 0;
}

KERNEL void take_samples(GLOBAL const uint* words, uint count, GLOBAL uint* samples, uint sample_count) {
    FOR_EACH_ITEM (sample, sample_count) samples[sample] = words[sampled_word(sample, count)];
}

KERNEL void do_nothing(uint unused) {
    (void)unused;
}

END_KERNELS

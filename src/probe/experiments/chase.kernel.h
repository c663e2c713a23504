// One thread follows a chain, in which each load gives the address of the next. So a hop takes the full latency.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

enum { WORDS_IN_LINE = 32 };

// The word that holds link number `link` of a ring of 2^bits. No prefetcher can guess the order.
FUNCTION uint word_of_link(uint link, uint bits) {
    return shuffled(link, bits) * WORDS_IN_LINE;
}

KERNEL void link_chain(GLOBAL uint* words, uint bits) {
    FOR_EACH_ITEM (link, 1U << bits) words[word_of_link(link, bits)] = word_of_link(link + 1, bits);
}

// `progress` holds the hops so far and the word reached. A launch goes on from the last, into lines that are not
// cached.
KERNEL void chase_in_global(GLOBAL const uint* words, uint bits, uint hops, GLOBAL uint* progress) {
    uint word = word_of_link(progress[0], bits);
    for (uint hop = 0; hop < hops; ++hop) word = words[word];
    progress[0] += hops;
    progress[1] = word;
}

KERNEL void chase_in_shared(uint bits, uint hops, GLOBAL uint* progress WITH_LOCAL_MEMORY) {
    LOCAL uint* words = (LOCAL uint*)local_memory;
    for (uint link = 0; link < 1U << bits; ++link) words[word_of_link(link, bits)] = word_of_link(link + 1, bits);
    uint word = word_of_link(0, bits);
    for (uint hop = 0; hop < hops; ++hop) word = words[word];
    progress[0] = hops;
    progress[1] = word;
}

END_KERNELS

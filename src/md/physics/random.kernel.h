// Counter-based random numbers: a function of the seed, the step and the atom, whichever thread asks.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// Keeps apart the streams that one atom draws from at one step.
enum {
    NOISE_FOR_THERMOSTAT = 0,
    NOISE_FOR_VELOCITIES,
    NOISE_FOR_RESCALING,
    NOISE_FOR_BAROSTAT,
    NOISE_FOR_MINIMIZER,
    NOISE_FOR_REPLICAS,
    NOISE_FOR_EXCHANGE,
    NOISE_FOR_WALLS  // with a count of the draws in the higher bytes
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
FUNCTION uint4 philox(uint4 counter, uint64 key) {
    const uint first_multiplier = 0xD2511F53U;
    const uint second_multiplier = 0xCD9E8D57U;
    uint key_low = (uint)key;
    uint key_high = (uint)(key >> 32);
    for (int round = 0; round < 10; ++round) {
        const uint4 mixed = {
            multiply_high(second_multiplier, counter.z) ^ counter.y ^ key_low, second_multiplier * counter.z,
            multiply_high(first_multiplier, counter.x) ^ counter.w ^ key_high, first_multiplier * counter.x};
        counter = mixed;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return counter;
}

// In (0, 1).
FUNCTION double uniform(uint bits) {
    return (bits + 0.5) * (1.0 / 4294967296.0);
}

// Three independent normal numbers of unit variance, by Box and Muller's method.
FUNCTION Vec3 normal_noise(uint64 seed, uint purpose, int64 step, uint id) {
    const uint4 counter = {id, (uint)step, (uint)(step >> 32), purpose};
    const uint4 bits = philox(counter, seed);
    const double radius = sqrt(-2 * log(uniform(bits.x)));
    const double half_turns = 2 * uniform(bits.y);
    return vec3(radius * cospi(half_turns), radius * sinpi(half_turns),
                sqrt(-2 * log(uniform(bits.z))) * cospi(2 * uniform(bits.w)));
}

// A number from the gamma distribution of unit scale, by the rejection method of Marsaglia and Tsang (ACM Trans. Math.
// Softw. 26, 363 (2000)), which accepts over 95% of its tries. It draws from the streams of the ids from 1 on.
FUNCTION double gamma_noise(uint64 seed, uint purpose, int64 step, double shape) {
    // The method needs a shape of 1 or more. A smaller one is raised by 1, and a last factor makes up for that.
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (uint id = 1;; id += 2) {
        const uint4 counter = {id + 1, (uint)step, (uint)(step >> 32), purpose};
        const uint4 bits = philox(counter, seed);
        const double normal = normal_noise(seed, purpose, step, id).x;
        const double root = 1 + normal / sqrt(9 * d);
        const double v = root * root * root;
        if (v > 0 && log(uniform(bits.x)) < 0.5 * normal * normal + d * (1 - v + log(v)))
            return shape < 1 ? d * v * pow(uniform(bits.y), 1 / shape) : d * v;
    }
}

END_KERNELS

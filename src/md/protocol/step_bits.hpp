#pragma once

#include <cstdint>
#include <limits>

#include "md/physics/random.kernel.h"

namespace quadrel::md {

/// A counter-based (Philox) generator for the standard library's distributions, used by the barostat and the rescaling
/// thermostat. Its bits depend on the seed, the purpose and the step alone, so a checkpoint needs no generator state.
class StepBits {
public:
    using result_type = std::uint32_t;

    StepBits(std::uint64_t seed, std::uint32_t purpose, std::int64_t step)
        : seed_(seed), counter_{0, static_cast<result_type>(step), static_cast<result_type>(step >> 32), purpose} {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

    result_type operator()() {
        ++counter_.x;
        return kernels::philox(counter_, seed_).x;
    }

private:
    std::uint64_t seed_;
    kernels::uint4 counter_;
};

}  // namespace quadrel::md

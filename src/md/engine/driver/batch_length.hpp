#pragma once

#include <array>
#include <cstdint>

#include "md/engine/core/atoms.kernel.h"

namespace quadrel::md {

/// The time that launches take when they have no work, in units of one such launch.
struct IdleCosts {
    double attempt;
    double batch;       ///< the rebuild, and a batch's part of the loop's own cost
    double odd_length;  ///< the launch that evens out the clock
};

/// Chooses the number of attempts in a step batch, from how long the neighbour lists have lately lasted.
///
/// Lists that last n attempts take ceil(n / length) batches. The attempts left over in the last of them are idle, and
/// so are the rebuilds of the others. The length with the least expected cost is a little above the usual life where
/// lives scatter, and just that life where they do not.
class BatchLength {
public:
    /// Takes in the rebuilds between two readings of the clock. Old ones fade.
    void learn(const kernels::StepControl& before, const kernels::StepControl& after);

    /// The best length up to `most`. `stretch` is the number of attempts that are queued for each one with work.
    [[nodiscard]] std::int64_t best(const IdleCosts& costs, double stretch, std::int64_t most) const;

private:
    std::array<double, kernels::LONGEST_BATCH + 1> lives_{};  ///< like `StepControl::list_lives`
};

}  // namespace quadrel::md

#pragma once

#include <vector>

#include "device/device.hpp"
#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/core/work_counts.hpp"

namespace quadrel::md {

/// One way of finding the pair forces, with the step fused in unless the system `is_molecular`.
class PairMethod {
public:
    PairMethod() = default;
    PairMethod(const PairMethod&) = delete;
    PairMethod& operator=(const PairMethod&) = delete;
    virtual ~PairMethod() = default;

    /// Of a rank's atoms. The inner ones need no ghosts.
    enum class Part { all, inner, outer };

    /// Takes one step if the clock allows it. With collisions it only kicks, and `parity` is 0.
    [[nodiscard]] virtual device::Launch step(const kernels::IntegratorParams& integrator, std::uint32_t parity,
                                              Part part) const = 0;

    /// Calls `measure_pair_force` for every atom, and returns partial sums. The lists must hold.
    [[nodiscard]] virtual std::vector<kernels::Sums> measure(const kernels::IntegratorParams& integrator) const = 0;

    /// The lists must hold.
    virtual void count_in(WorkCounts& work_counts) const = 0;
};

}  // namespace quadrel::md

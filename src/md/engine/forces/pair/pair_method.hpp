#pragma once

#include <vector>

#include "device/device.hpp"
#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/core/work_counts.hpp"

namespace quadrel::md {

/// A way of finding the short-range pair forces: `TiledPairs` with neighbour lists, or `make_all_pairs` without. The
/// integrator is fused into the same launch, unless `SystemParams::molecular` is set. In that case the launch only
/// stores the pair forces, and a later launch adds the other forces and moves the atoms.
class PairMethod {
public:
    PairMethod() = default;
    PairMethod(const PairMethod&) = delete;
    PairMethod& operator=(const PairMethod&) = delete;
    virtual ~PairMethod() = default;

    /// Which of a rank's atoms a launch covers. Under domain decomposition the inner atoms need no ghosts, so their
    /// forces can be found while the ghosts' positions are being exchanged.
    enum class Part { all, inner, outer };

    /// Returns the launch for one step attempt, which does nothing if the device's clock (`StepControl`) allows no
    /// step. `parity` says which of the clock's two step counters it reads. With collisions the launch only kicks, and
    /// `parity` is 0.
    [[nodiscard]] virtual device::Launch step(const kernels::IntegratorParams& integrator, std::uint32_t parity,
                                              Part part) const = 0;

    /// Finds the pair forces without advancing the state, and leaves them where `measure_pair_force` does. Returns
    /// partial sums of the energies and the virial, for the caller to add up. The neighbour lists must be valid.
    [[nodiscard]] virtual std::vector<kernels::Sums> measure(const kernels::IntegratorParams& integrator) const = 0;

    /// Records the work of the pair forces in `work_counts`. The neighbour lists must be valid.
    virtual void count_in(WorkCounts& work_counts) const = 0;
};

}  // namespace quadrel::md

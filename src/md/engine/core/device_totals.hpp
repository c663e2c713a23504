#pragma once

#include <cstddef>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/partial_sums.hpp"
#include "md/engine/core/totals.kernel.h"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// The kernels::Totals of the last measurement, in device memory, and the launches that fill them.
class DeviceTotals {
public:
    explicit DeviceTotals(const DeviceAtoms& atoms);

    /// The sums over all ranks, once the launch of `allreduce` has run.
    [[nodiscard]] const device::Buffer<kernels::Totals>& buffer() const { return over_ranks_; }

    /// A launch that adds up the first `count` of `parts` into the member of kernels::Totals that lies `offset` bytes
    /// from its start. Launches for different members may run at the same time.
    template <class T>
    [[nodiscard]] device::Launch add_up(const device::Buffer<T>& parts, std::size_t count, std::size_t offset) const {
        return add_up({parts.memory(), count * NUMBERS_IN(T)}, count, NUMBERS_IN(T), offset);
    }

    template <class T>
    [[nodiscard]] device::Launch add_up(const PartialSums<T>& sums, std::size_t offset) const {
        return add_up(sums.parts(), sums.count(), offset);
    }

    /// Ends a measurement. On several ranks it is a host callback that all must run together; on one it is empty.
    [[nodiscard]] device::Launch allreduce() const;

    /// Waits for the totals, and reads them.
    [[nodiscard]] kernels::Totals read() const { return over_ranks_.read().front(); }

private:
    [[nodiscard]] device::Launch add_up(const device::Buffer<double>& numbers, std::size_t count, int width,
                                        std::size_t offset) const;

    const DeviceAtoms& atoms_;
    device::Buffer<kernels::Totals> own_;
    device::Buffer<kernels::Totals> over_ranks_;  ///< the same buffer on one rank
};

/// All of `totals` but the energies of the force terms, whose names only their owner knows.
Measurement as_measurement(const kernels::Totals& totals);

}  // namespace quadrel::md

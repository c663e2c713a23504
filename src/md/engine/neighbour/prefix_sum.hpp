#pragma once

#include <algorithm>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/neighbour/cpu_kernels.hpp"

namespace quadrel::md {

/// The source of the GPU program with the sort's kernels, the prefix sum among them.
device::Source sort_source();

/// An exclusive prefix sum that is part of a rebuild, with the kernels of scan.gpu.h.
class PrefixSum {
public:
    PrefixSum(const DeviceAtoms& atoms, std::size_t items)
        : atoms_(atoms),
          program_(atoms.device().compile(sort_source())),
          shape_{items / (group_size * kernels::CELLS_IN_SHARE) + 1, group_size, group_size * sizeof(std::uint32_t)},
          counts_(atoms.device().upload(std::vector<std::uint32_t>(items + 1))),
          starts_(atoms.device().allocate<std::uint32_t>(items + 1)),
          span_sums_(
              atoms.device().allocate<std::uint32_t>(std::max(shape_.groups, atoms.device().traits().compute_units))) {}

    /// Zero at first, and again after each sum.
    [[nodiscard]] const device::Buffer<std::uint32_t>& counts() const { return counts_; }

    /// For each item the sum of the counts before it, and then the sum of all.
    [[nodiscard]] const device::Buffer<std::uint32_t>& starts() const { return starts_; }

    /// These do nothing unless the clock is `rebuilding`.
    [[nodiscard]] std::vector<device::Launch> launches() const {
        const auto size = static_cast<std::uint32_t>(counts_.size());
        return {
            program_->bind(QUADREL_KERNEL(sum_spans), shape_, atoms_.control(), counts_, size, span_sums_),
            program_->bind(QUADREL_KERNEL(start_cells), shape_, atoms_.control(), counts_, size, span_sums_, starts_)};
    }

private:
    static constexpr std::size_t group_size = 256;

    const DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    device::Shape shape_;
    device::Buffer<std::uint32_t> counts_;
    device::Buffer<std::uint32_t> starts_;
    device::Buffer<std::uint32_t> span_sums_;
};

}  // namespace quadrel::md

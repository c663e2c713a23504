#pragma once

#include <cstdint>
#include <vector>

#include "md/engine/analysis/analysis_program.hpp"
#include "md/engine/analysis/pair_counts.kernel.h"
#include "md/model/analysis.hpp"

namespace quadrel::md {

/// Counts pairs of atoms by distance on a device, for g(r). It carries out `Analysis::count_pairs` for one choice of
/// shells, which are the bins of the histogram.
class PairCounter {
public:
    PairCounter(device::Device& device, const System& system, Shells shells);

    [[nodiscard]] Shells shells() const { return shells_; }

    /// Returns the counts of all shells for each pair of components. `positions` and `components` are in input order.
    [[nodiscard]] std::vector<std::uint64_t> count(const Box& box, const device::Buffer<Vec3>& positions,
                                                   const device::Buffer<std::uint32_t>& components) const;

private:
    AnalysisProgram program_;
    const System& system_;
    Shells shells_;
    kernels::Histogram histogram_;

    device::Buffer<kernels::Bucket> buckets_;
    device::Buffer<std::uint32_t> entries_taken_;
    device::Buffer<kernels::BucketAtom> sorted_;
    device::Buffer<kernels::WideCounter> counters_;
    device::Buffer<std::uint64_t> totals_;
};

}  // namespace quadrel::md

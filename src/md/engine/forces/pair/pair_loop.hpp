#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "md/engine/core/partial_sums.hpp"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/forces/pair/term_loop.kernel.h"
#include "md/engine/neighbour/neighbour_lists.hpp"

namespace quadrel::kernels {

using TermListKernel = void(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, TERM_LOOP_PARAMETERS);
using TermAllPairsKernel = void(ATOM_PARAMETERS, EXCLUSION_PARAMETERS, uint part_count, TERM_LOOP_PARAMETERS);

}  // namespace quadrel::kernels

namespace quadrel::md {

/// A force term's evaluator (pair_share.kernel.h), as compile_evaluator.hpp defines it: its file for a GPU to compile,
/// and the CPU's kernels.
struct CompiledEvaluator {
    const char* file;
    std::size_t parameter_bytes;  ///< of its struct Parameters
    std::size_t payload_fields;
    std::size_t outputs;
    kernels::TermListKernel* over_lists;
    kernels::TermAllPairsKernel* over_all_pairs;
};

/// Where the pairs of one plan are found.
struct PairSearch {
    const DeviceAtoms& atoms;
    const Exclusions& exclusions;
    const NeighbourLists* lists;  ///< null if every atom must visit every other
    Domain* domain;               ///< null on one rank
};

/// The GPU program of a PairLoop under this plan, which is null for no lists.
device::Source pair_loop_source(const CompiledEvaluator& evaluator, const TilePlan* plan);

/// One pass of a force term over the pairs within the force field's range, which takes in the term's own, but for the
/// excluded ones. It lasts as long as the plan, which has no cluster lists if any plugin has a `pair_range`.
class PairLoop {
public:
    /// The evaluator gets `table` in the precision of the loop.
    PairLoop(const CompiledEvaluator& evaluator, const PairSearch& search,
             std::span<const PairSpline::Piece> table = {});

    /// The launch that stores the evaluator's `outputs` for this rank's own atoms, for a step attempt of this parity
    /// or for MEASURING. `parameters` holds its struct of that name, and `payloads` what it needs of each atom, ghosts
    /// included. term_evaluator.kernel.h has the layout of both arrays.
    template <class Parameters>
    [[nodiscard]] device::Launch launch(const device::Buffer<Parameters>& parameters,
                                        const device::Buffer<double>& payloads, const device::Buffer<double>& outputs,
                                        std::uint32_t parity) const {
        QUADREL_ASSERT(sizeof(Parameters) == evaluator_.parameter_bytes);
        return bind({parameters.memory(), NUMBERS_IN(Parameters)}, payloads, outputs, parity);
    }

    /// The launch that follows one for MEASURING, and leaves its energy and virial in the first part of `sums`.
    [[nodiscard]] device::Launch add_up(const PartialSums<kernels::TermSums>& sums) const;

private:
    [[nodiscard]] device::Launch bind(const device::Buffer<double>& parameters, const device::Buffer<double>& payloads,
                                      const device::Buffer<double>& outputs, std::uint32_t parity) const;

    /// The lists' plan, with no staging if the evaluator's payload makes a tile halo too large for local memory.
    [[nodiscard]] TilePlan own_plan() const;
    [[nodiscard]] std::size_t slot_bytes() const;

    const CompiledEvaluator& evaluator_;
    PairSearch search_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<double> table_;
    device::Buffer<kernels::TermSums> parts_;
};

}  // namespace quadrel::md

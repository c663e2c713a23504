#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/core/pair_arithmetic.hpp"
#include "md/engine/forces/pair/pair_method.hpp"
#include "md/engine/neighbour/cells.hpp"
#include "md/engine/neighbour/exclusions.hpp"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

device::Source tile_source(const TilePlan& plan, const PairArithmetic& arithmetic);

/// Pair forces from neighbour lists over staged tiles.
class TiledPairs final : public PairMethod {
public:
    TiledPairs(const DeviceAtoms& atoms, const Cells& cells, const Exclusions& exclusions,
               const PairArithmetic& arithmetic, const TilePlan& plan, double fixed_point_unit);

    /// The device memory that a plan takes, beside that of the atoms.
    static double bytes_for(const TilePlan& plan, std::size_t atoms, int ranks);

    [[nodiscard]] const TilePlan& plan() const { return plan_; }
    [[nodiscard]] const FixedPointForceBuffer& fixed_point() const { return fixed_point_; }

    /// The lists are of no use during a sort, so it may have their memory.
    [[nodiscard]] SortScratch sort_scratch() const;

    /// Needed before each search, on a rank among several.
    void take_tiles(const OwnTiles& own);

    /// Makes room after an overflow. The plan differs from the present one only in its capacities. Launches made
    /// before must be dropped first, so that their buffers are freed.
    void grow(const TilePlan& plan);

    /// Follows the sort in a rebuild.
    [[nodiscard]] device::Launch list_neighbours() const;

    [[nodiscard]] device::Launch step(const kernels::IntegratorParams& integrator, std::uint32_t parity,
                                      Part part) const override;
    [[nodiscard]] std::vector<kernels::Sums> measure(const kernels::IntegratorParams& integrator) const override;
    void count_in(WorkCounts& work_counts) const override;

private:
    /// Binds a kernel that has a group to a tile, and starts with ATOM_PARAMETERS, the grid and LIST_PARAMETERS.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_to_tiles(Kernel kernel, Part part, std::size_t group_size,
                                               std::size_t local_bytes, const Arguments&... rest) const;

    [[nodiscard]] std::size_t stage_bytes() const;
    void measure_i_clusters(std::size_t local_bytes) const;

    const DeviceAtoms& atoms_;
    const Cells& cells_;
    const Exclusions& exclusions_;
    TilePlan plan_;
    std::uint32_t inner_tiles_ = 0;  ///< these come first
    kernels::PairRules rules_;
    std::size_t slot_bytes_;
    std::shared_ptr<device::Program> program_;

    device::Buffer<std::byte> table_;
    device::Buffer<kernels::Sums> sums_;
    FixedPointForceBuffer fixed_point_;
    device::Buffer<std::uint32_t> has_more_;  ///< as in pair/shared_force_buffer.gpu.h

    device::Buffer<kernels::Tile> tiles_;
    device::Buffer<std::uint32_t> halos_;

    device::Buffer<kernels::Anchor> anchors_;
    device::Buffer<kernels::uint4> chunks_;
    device::Buffer<std::uint16_t> lengths_;
};

}  // namespace quadrel::md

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

/// The source and the defines of the program that makes and walks the neighbour lists of this plan.
device::Source tile_source(const TilePlan& plan, const PairArithmetic& arithmetic);

/// Pair forces from Verlet neighbour lists, tile by tile. This is the host side: it owns the lists' buffers, and makes
/// the launches of the neighbour search and of the forces. The kernels depend on the device and the plan:
///
/// - atom_list_forces.gpu.h: a full list for each atom, the usual kind on a GPU;
/// - cluster_list_forces.gpu.h: a half or full list for each i-cluster, for dense molecular systems on a GPU;
/// - cpu_list_forces.hpp: half lists of SIMD clusters, on the CPU.
class TiledPairs final : public PairMethod {
public:
    /// `atoms`, `cells` and `exclusions` must outlive this object. `fixed_point_unit` is the force that one count of a
    /// fixed-point sum stands for, and matters only if the plan has half lists.
    TiledPairs(const DeviceAtoms& atoms, const Cells& cells, const Exclusions& exclusions,
               const PairArithmetic& arithmetic, const TilePlan& plan, double fixed_point_unit);

    /// The bytes of device memory that a plan takes on one of `ranks` ranks, not counting the atoms' own arrays.
    static double bytes_for(const TilePlan& plan, std::size_t atoms, int ranks);

    [[nodiscard]] const TilePlan& plan() const { return plan_; }
    [[nodiscard]] const FixedPointForceBuffer& fixed_point() const { return fixed_point_; }

    /// The lists' memory, for the sort to use as scratch. The lists are stale by the time of a sort, and the search
    /// that follows writes them anew.
    [[nodiscard]] SortScratch sort_scratch() const;

    /// Sets the tiles that this rank works on. Under domain decomposition it must be called before each neighbour
    /// search. On a single rank the constructor takes all tiles.
    void take_tiles(const OwnTiles& own);

    /// Enlarges the buffers after a list or a tile halo has overflowed. `plan` may differ from the present plan only in
    /// its capacities. Launches that were made earlier hold on to the old buffers, and must be dropped first so that
    /// those are freed.
    void grow(const TilePlan& plan);

    /// The launch of the neighbour search, which follows the sort in a rebuild.
    [[nodiscard]] device::Launch list_neighbours() const;

    [[nodiscard]] device::Launch step(std::uint32_t parity, Part part) const override;
    [[nodiscard]] device::Launch measure(const DeviceTotals& totals) const override;

    /// With half lists, a j-force may be too large for the fixed-point sums. Further passes over the pairs then add
    /// such forces, each in a unit 2^COARSER_BITS times larger.
    void add_large_forces() const override;

    void count_in(WorkCounts& work_counts) const override;

private:
    /// Binds a kernel that runs one group for each tile of `part`, and whose parameters start with ATOM_PARAMETERS, the
    /// grid and LIST_PARAMETERS. The launch is empty if `part` has no tiles.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_to_tiles(Kernel kernel, Part part, std::size_t group_size,
                                               std::size_t local_bytes, const Arguments&... rest) const;

    /// The local memory that a group needs for its halo buffer and, with half lists, its shared force buffer.
    [[nodiscard]] std::size_t halo_buffer_bytes() const;

    /// The same for a measuring kernel, which also adds up its sums there.
    [[nodiscard]] std::size_t measuring_bytes() const;

    /// One pass of a measurement with cluster lists, and the unit of its fixed-point sums.
    [[nodiscard]] device::Launch measure_i_clusters(int pass) const;
    [[nodiscard]] double unit_in(int pass) const;

    const DeviceAtoms& atoms_;
    const Cells& cells_;
    const Exclusions& exclusions_;
    TilePlan plan_;
    std::uint32_t inner_tiles_ = 0;  ///< how many tiles have no ghost in their halos; they come first in `tiles_`
    kernels::PairRules rules_;
    std::size_t slot_bytes_;
    std::shared_ptr<device::Program> program_;

    device::Buffer<std::byte> table_;     ///< LennardJonesTerms, in the precision of the pair arithmetic
    device::Buffer<kernels::Sums> sums_;  ///< for each tile
    FixedPointForceBuffer fixed_point_;
    device::Buffer<std::uint32_t> has_more_;  ///< a flag: the measurement needs another pass with a coarser unit

    device::Buffer<kernels::Tile> tiles_;
    device::Buffer<std::uint32_t> halos_;

    device::Buffer<kernels::Anchor> anchors_;
    device::Buffer<kernels::uint4> chunks_;
    device::Buffer<std::uint16_t> lengths_;
};

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/work_counts.hpp"
#include "md/engine/neighbour/cells.hpp"
#include "md/engine/neighbour/exclusions.hpp"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The defines of every GPU program that makes or walks the lists of this plan.
std::map<std::string, int> list_defines(const TilePlan& plan);

/// The source of the neighbour search. Cluster lists keep Coulomb-only neighbours apart if charges act.
device::Source search_source(const TilePlan& plan, bool has_charges);

/// Which of a rank's atoms a launch covers. Under domain decomposition the inner atoms need no ghosts, so their forces
/// can be found while the ghosts' positions are being exchanged.
enum class AtomsCovered { all, inner, outer };

/// The Verlet neighbour lists of one plan, tile by tile: their buffers, and the search that fills them. lists.kernel.h
/// names the kinds of list. Any number of pair loops may walk them.
class NeighbourLists {
public:
    /// `atoms`, `cells` and `exclusions` must outlive this object.
    NeighbourLists(const DeviceAtoms& atoms, const Cells& cells, const Exclusions& exclusions, const TilePlan& plan,
                   bool has_charges);

    /// The bytes of device memory that a plan takes on one of `ranks` ranks, with the sums of one pair loop, and not
    /// counting the atoms' own arrays.
    static double bytes_for(const TilePlan& plan, std::size_t atoms, int ranks);

    [[nodiscard]] const DeviceAtoms& atoms() const { return atoms_; }

    /// Its `grid.end_tile` is the number of this rank's tiles.
    [[nodiscard]] const TilePlan& plan() const { return plan_; }

    /// Whether a walk of the lists leaves forces on ghosts, as half lists do on several ranks.
    [[nodiscard]] bool act_on_ghosts() const {
        return !atoms_.communicator().is_alone() && (plan_.has_half_lists || atoms_.device().traits().is_host);
    }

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
    [[nodiscard]] device::Launch search() const;

    /// Binds a kernel that runs one group for each tile that is `covered`, and whose parameters start with
    /// ATOM_PARAMETERS, the grid and LIST_PARAMETERS. The launch is empty if there is no such tile.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(device::Program& program, Kernel kernel, AtomsCovered covered,
                                      std::size_t group_size, std::size_t local_bytes, const Arguments&... rest) const {
        kernels::Grid grid = plan_.grid;
        if (covered != AtomsCovered::all)
            (covered == AtomsCovered::inner ? grid.end_tile : grid.first_tile) = inner_tiles_;
        if (grid.first_tile == grid.end_tile) return {};
        const device::Shape shape{grid.end_tile - grid.first_tile,
                                  std::min(group_size, program.max_group_size(kernel.name)), local_bytes};
        return atoms_.bind(program, kernel, shape, grid, tiles_, halos_, cells_.shifts(), anchors_, chunks_, lengths_,
                           rest...);
    }

    /// Adds to `work`, which goes by the grid's tiles, the pairs that each of this rank's tiles lists. The lists must
    /// be valid.
    void weigh_tiles(std::span<std::int64_t> work) const;

    /// Records the lists' sizes in `work_counts`. The lists must be valid.
    void count_in(WorkCounts& work_counts) const;

private:
    /// Calls `visit` with each of this rank's tiles, and with the host's copy of what list_counts.hpp reads.
    void for_each_tile(const auto& visit) const;

    const DeviceAtoms& atoms_;
    const Cells& cells_;
    const Exclusions& exclusions_;
    TilePlan plan_;
    std::uint32_t inner_tiles_ = 0;  ///< how many tiles have no ghost in their halos; they come first in `tiles_`
    std::shared_ptr<device::Program> program_;

    device::Buffer<kernels::Tile> tiles_;
    device::Buffer<std::uint32_t> halos_;
    device::Buffer<kernels::Anchor> anchors_;
    device::Buffer<kernels::uint4> chunks_;
    device::Buffer<std::uint16_t> lengths_;
};

}  // namespace quadrel::md

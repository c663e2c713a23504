#include "md/engine/neighbour/neighbour_lists.hpp"

#include <numeric>

#include "base/assertion.hpp"
#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/cpu_kernels.hpp"
#include "md/engine/neighbour/list_counts.hpp"

namespace quadrel::kernels {

// This kernel runs only on a GPU. It is declared so that the arguments of its launch can be checked.
void order_tiles(ATOM_PARAMETERS, Grid grid, const uint* cell_starts, Tile* tiles);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

/// The numbers of elements in `Lists::lengths` and `Lists::chunks`. Cluster lists keep their `ICluster` records in
/// `lengths`.
struct ListSizes {
    std::size_t lengths;
    std::size_t chunks;
};

ListSizes list_sizes(const TilePlan& plan, std::size_t atoms) {
    using namespace kernels;
    const std::size_t in_bundles = (atoms + BUNDLE_ATOMS - 1) / BUNDLE_ATOMS * BUNDLE_ATOMS;
    if (!plan.has_cluster_lists)
        return {atoms, in_bundles * plan.grid.chunk_capacity * plan.chunk_bytes() / sizeof(uint4)};
    const std::size_t i_clusters = first_i_cluster_of(atoms, tile_count(plan.grid));
    return {i_clusters * sizeof(ICluster) / sizeof(ushort), i_clusters * plan.grid.chunk_capacity};
}

/// Whether the full tiles go first; see atom_list/tile_order.gpu.h. The order does not matter if all tiles start at
/// once, and hardly in a long queue. On several ranks, the tiles that need no ghosts go first.
/// On an H100 the order takes a step of lj-drops from 69 to 59 us.
bool orders_tiles(const TilePlan& plan, const DeviceAtoms& atoms) {
    constexpr std::size_t longest_queue = 4096;
    const device::Traits& traits = atoms.device().traits();
    const std::size_t tiles = kernels::tile_count(plan.grid);
    return !traits.is_host && !plan.has_cluster_lists && atoms.communicator().is_alone() &&
           tiles > traits.compute_units && tiles <= longest_queue;
}

}  // namespace

std::map<std::string, int> list_defines(const TilePlan& plan) {
    return {{"CLUSTER_LISTS", plan.has_cluster_lists},
            {"HALF_LISTS", plan.has_half_lists},
            {"DOUBLE_PRECISION", plan.grid.double_precision},
            {"WARP_SIZE", plan.warp_size},
            {"LIST_LANES", plan.list_lanes},
            {"MOST_THREADS", plan.most_threads},
            {"SLOT_BITS", plan.slot_bits},
            {"STAGED", plan.staged},
            {"FOLDED", plan.grid.folded},
            {"MOLECULAR", plan.molecular}};
}

device::Source search_source(const TilePlan& plan, bool has_charges) {
    std::map<std::string, int> defines = list_defines(plan);
    if (!plan.has_cluster_lists) return engine_source("md/engine/neighbour/atom_list/search.gpu.h", defines);
    defines["CHARGED"] = has_charges ? 1 : 0;
    return engine_source("md/engine/neighbour/cluster_list/search.gpu.h", defines);
}

double NeighbourLists::bytes_for(const TilePlan& plan, std::size_t atoms, int ranks) {
    using namespace kernels;
    const Grid& grid = plan.grid;
    const auto [lengths, chunks] = list_sizes(plan, atoms);
    const std::size_t per_slot = sizeof(uint) + plan.halo_force_bytes;
    const std::size_t per_tile = sizeof(Tile) + sizeof(Sums) + grid.halo_capacity * per_slot;
    const std::size_t tiles = tile_count(grid) / ranks;
    const std::size_t per_atom = sizeof(Anchor) + (plan.has_half_lists ? FixedPointForceBuffer::bytes_per_atom : 0);
    return static_cast<double>(per_atom * atoms + sizeof(ushort) * lengths + sizeof(uint4) * chunks + per_tile * tiles);
}

NeighbourLists::NeighbourLists(const DeviceAtoms& atoms, const Cells& cells, const Exclusions& exclusions,
                               const TilePlan& plan, bool has_charges)
    : atoms_(atoms),
      cells_(cells),
      exclusions_(exclusions),
      plan_(plan),
      program_(atoms.device().compile(search_source(plan, has_charges))) {
    if (!atoms.communicator().is_alone()) return;
    OwnTiles all{std::vector<std::uint32_t>(kernels::tile_count(plan.grid)), {}};
    std::iota(all.inner.begin(), all.inner.end(), 0);
    take_tiles(all);
}

void NeighbourLists::take_tiles(const OwnTiles& own) {
    std::vector<kernels::Tile> tiles;
    for (const auto* part : {&own.inner, &own.outer}) {
        for (const std::uint32_t index : *part) tiles.emplace_back().index = index;
    }
    inner_tiles_ = own.inner.size();
    plan_.grid.end_tile = tiles.size();
    grow(plan_);
    tiles_.write(tiles);
}

void NeighbourLists::grow(const TilePlan& plan) {
    QUADREL_ASSERT(!plan.has_half_lists || plan.grid.halo_capacity % 4 == 0);
    plan_ = plan;
    device::Device& device = atoms_.device();
    const std::size_t tiles = plan.grid.end_tile;
    device.grow(tiles_, tiles);
    // The sort may borrow `halos_` for a SortEntry of two words for each atom.
    device.grow(halos_, std::max(tiles * plan.grid.halo_capacity, 2 * atoms_.capacity()));
    device.grow(anchors_, atoms_.capacity());
    device.grow(lengths_, list_sizes(plan, atoms_.capacity()).lengths);
    device.grow(chunks_, list_sizes(plan, atoms_.capacity()).chunks);
}

SortScratch NeighbourLists::sort_scratch() const {
    QUADREL_ASSERT(chunks_.size() * sizeof(kernels::uint4) >= atoms_.capacity() * sizeof(kernels::CellSlot));
    const std::size_t atoms = atoms_.capacity();
    static_assert(sizeof(kernels::Index3) == sizeof(kernels::Anchor));
    return {{chunks_.memory(), atoms}, {halos_.memory(), atoms}, {anchors_.memory(), atoms}};
}

device::Launch NeighbourLists::search() const {
    device::Launch lists = bind(*program_, QUADREL_KERNEL(list_neighbours), AtomsCovered::all, plan_.search_group_size,
                                plan_.search_bytes(), exclusions_.pattern_numbers, exclusions_.patterns,
                                exclusions_.partner_offsets, cells_.starts(), atoms_.anchors());
    if (!orders_tiles(plan_, atoms_)) return lists;
    const auto kernel = QUADREL_GPU_KERNEL(order_tiles);
    const std::size_t tiles = plan_.grid.end_tile;
    const std::size_t threads = std::min<std::size_t>(1024, program_->max_group_size(kernel.name));
    const device::Shape shape{(tiles * plan_.warp_size + threads - 1) / threads, threads,
                              tiles * sizeof(std::uint32_t)};
    return device::in_sequence(
        {atoms_.bind(*program_, kernel, shape, plan_.grid, cells_.starts(), tiles_), std::move(lists)});
}

void NeighbourLists::for_each_tile(const auto& visit) const {
    std::vector<kernels::Tile> tiles = tiles_.read(plan_.grid.end_tile);
    std::vector<std::uint16_t> lengths = lengths_.read();
    kernels::Lists lists{};
    lists.tiles = tiles.data();
    lists.lengths = lengths.data();
    lists.chunks = static_cast<kernels::uint4*>(chunks_.memory()->handle());
    for (const kernels::Tile& tile : tiles) visit(tile, lists);
}

void NeighbourLists::weigh_tiles(std::span<std::int64_t> work) const {
    for_each_tile([&](const kernels::Tile& tile, const kernels::Lists& lists) {
        work[tile.index] += listed_pairs(tile, plan_, atoms_.device().traits(), lists);
    });
}

void NeighbourLists::count_in(WorkCounts& work_counts) const {
    for_each_tile([&](const kernels::Tile& tile, const kernels::Lists& lists) {
        count_lists_in(work_counts, tile, plan_, atoms_.device().traits(), lists);
    });
}

}  // namespace quadrel::md

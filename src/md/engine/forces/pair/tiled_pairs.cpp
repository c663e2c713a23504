#include "md/engine/forces/pair/tiled_pairs.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "base/assertion.hpp"
#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/forces/pair/cpu_list_forces.hpp"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/list_counts.hpp"

namespace quadrel::kernels {

// These kernels run only on a GPU, and have no C++ definition. They are declared so that the arguments of a launch can
// be checked, and must match cluster_list_forces.gpu.h and shared_force_buffer.gpu.h.
void step_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                     FIXED_POINT_PARAMETERS, uint parity);
void measure_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                        FIXED_POINT_PARAMETERS, int pass, uint* has_more, Sums* sums_by_tile);
void collect_j_forces(ATOM_PARAMETERS, FIXED_POINT_PARAMETERS);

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

}  // namespace

device::Source tile_source(const TilePlan& plan, const PairArithmetic& arithmetic) {
    return engine_source(plan.has_cluster_lists ? "md/engine/forces/pair/cluster_list_program.gpu.h"
                                                : "md/engine/forces/pair/atom_list_program.gpu.h",
                         {{"CLUSTER_LISTS", plan.has_cluster_lists},
                          {"HALF_LISTS", plan.has_half_lists},
                          {"DOUBLE_PRECISION", arithmetic.double_precision},
                          {"WARP_SIZE", plan.warp_size},
                          {"SLOT_BITS", plan.slot_bits},
                          {"STAGED", plan.staged},
                          {"FOLDED", plan.grid.folded},
                          {"MOLECULAR", plan.molecular},
                          {"TYPED", arithmetic.rules.type_count > 1},
                          {"ONE_CUTOFF", plan.has_cluster_lists && arithmetic.has_one_cutoff},
                          {"SWITCHED", arithmetic.rules.switched},
                          {"TABULATED", arithmetic.rules.tabulated},
                          {"CHARGED", arithmetic.rules.charged}});
}

double TiledPairs::bytes_for(const TilePlan& plan, std::size_t atoms, int ranks) {
    using namespace kernels;
    const Grid& grid = plan.grid;
    const auto [lengths, chunks] = list_sizes(plan, atoms);
    const std::size_t per_slot = sizeof(uint) + plan.halo_force_bytes;
    const std::size_t per_tile = sizeof(Tile) + sizeof(Sums) + grid.halo_capacity * per_slot;
    const std::size_t tiles = tile_count(grid) / ranks;
    const std::size_t per_atom = sizeof(Anchor) + (plan.has_half_lists ? FixedPointForceBuffer::bytes_per_atom : 0);
    return static_cast<double>(per_atom * atoms + sizeof(ushort) * lengths + sizeof(uint4) * chunks + per_tile * tiles);
}

TiledPairs::TiledPairs(const DeviceAtoms& atoms, const Cells& cells, const Exclusions& exclusions,
                       const PairArithmetic& arithmetic, const TilePlan& plan, double fixed_point_unit)
    : atoms_(atoms),
      cells_(cells),
      exclusions_(exclusions),
      rules_(arithmetic.rules),
      slot_bytes_(plan.slot_bytes(arithmetic)),
      program_(atoms.device().compile(tile_source(plan, arithmetic))),
      fixed_point_(atoms.device(), plan.has_half_lists ? atoms.size() : 0, fixed_point_unit),
      has_more_(atoms.device().upload(std::vector{0U})) {
    table_ = atoms.device().upload(arithmetic.table);
    plan_ = plan;
    if (!atoms.communicator().is_alone()) return;
    OwnTiles all{std::vector<std::uint32_t>(kernels::tile_count(plan.grid)), {}};
    std::iota(all.inner.begin(), all.inner.end(), 0);
    take_tiles(all);
}

void TiledPairs::take_tiles(const OwnTiles& own) {
    std::vector<kernels::Tile> tiles;
    for (const auto* part : {&own.inner, &own.outer}) {
        for (const std::uint32_t index : *part) tiles.emplace_back().index = index;
    }
    inner_tiles_ = own.inner.size();
    plan_.grid.end_tile = tiles.size();
    grow(plan_);
    tiles_.write(tiles);
}

void TiledPairs::grow(const TilePlan& plan) {
    QUADREL_ASSERT(!plan.has_half_lists || plan.grid.halo_capacity % 4 == 0);
    plan_ = plan;
    device::Device& device = atoms_.device();
    const std::size_t tiles = plan.grid.end_tile;
    device.grow(tiles_, tiles);
    device.grow(sums_, tiles);
    // The sort may borrow `halos_` for a SortEntry of two words for each atom.
    device.grow(halos_, std::max(tiles * plan.grid.halo_capacity, 2 * atoms_.capacity()));
    device.grow(anchors_, atoms_.capacity());
    device.grow(lengths_, list_sizes(plan, atoms_.capacity()).lengths);
    device.grow(chunks_, list_sizes(plan, atoms_.capacity()).chunks);
}

SortScratch TiledPairs::sort_scratch() const {
    QUADREL_ASSERT(chunks_.size() * sizeof(kernels::uint4) >= atoms_.capacity() * sizeof(kernels::CellSlot));
    const std::size_t atoms = atoms_.capacity();
    static_assert(sizeof(kernels::Index3) == sizeof(kernels::Anchor));
    return {{chunks_.memory(), atoms}, {halos_.memory(), atoms}, {anchors_.memory(), atoms}};
}

template <class Kernel, class... Arguments>
device::Launch TiledPairs::bind_to_tiles(Kernel kernel, Part part, std::size_t group_size, std::size_t local_bytes,
                                         const Arguments&... rest) const {
    kernels::Grid grid = plan_.grid;
    if (part != Part::all) (part == Part::inner ? grid.end_tile : grid.first_tile) = inner_tiles_;
    if (grid.first_tile == grid.end_tile) return {};
    const device::Shape shape{grid.end_tile - grid.first_tile,
                              std::min(group_size, program_->max_group_size(kernel.name)), local_bytes};
    return atoms_.bind(*program_, kernel, shape, grid, tiles_, halos_, cells_.shifts(), anchors_, chunks_, lengths_,
                       rest...);
}

std::size_t TiledPairs::halo_buffer_bytes() const {
    return (plan_.staged ? plan_.grid.halo_capacity : 1) * slot_bytes_;
}

device::Launch TiledPairs::list_neighbours() const {
    return bind_to_tiles(QUADREL_KERNEL(list_neighbours), Part::all, plan_.search_group_size, plan_.search_bytes(),
                         exclusions_.exclusion_ranges, exclusions_.ids, cells_.starts(), atoms_.anchors());
}

device::Launch TiledPairs::step(std::uint32_t parity, Part part) const {
    if (plan_.has_cluster_lists) {
        return bind_to_tiles(QUADREL_GPU_KERNEL(step_i_clusters), part, plan_.group_size, halo_buffer_bytes(), rules_,
                             table_, fixed_point_.sums, fixed_point_.unit, parity);
    }
    device::Launch launch =
        bind_to_tiles(QUADREL_KERNEL(step_tiles), part, plan_.group_size, halo_buffer_bytes(), rules_, table_, parity);
    launch.shape.starts_early = !plan_.molecular;  // saves 2% of the lj64k benchmark's time on an H200
    return launch;
}

std::size_t TiledPairs::measuring_bytes() const {
    return std::max(halo_buffer_bytes(), plan_.group_size * kernels::SUMS_AT_ONCE * sizeof(double));
}

device::Launch TiledPairs::measure(const DeviceTotals& totals) const {
    device::Launch pairs = plan_.has_cluster_lists
                               ? measure_i_clusters(0)
                               : bind_to_tiles(QUADREL_KERNEL(measure_tiles), Part::all, plan_.group_size,
                                               measuring_bytes(), rules_, table_, sums_);
    return device::in_sequence(
        {std::move(pairs), totals.add_up(sums_, plan_.grid.end_tile, offsetof(kernels::Totals, pairs))});
}

double TiledPairs::unit_in(int pass) const {
    return std::ldexp(fixed_point_.unit, pass * kernels::COARSER_BITS);
}

device::Launch TiledPairs::measure_i_clusters(int pass) const {
    device::Launch walk =
        bind_to_tiles(QUADREL_GPU_KERNEL(measure_i_clusters), Part::all, plan_.group_size, measuring_bytes(), rules_,
                      table_, fixed_point_.sums, unit_in(pass), pass, has_more_, sums_);
    if (!plan_.has_half_lists) return walk;
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    return device::in_sequence({std::move(walk), atoms_.bind(*program_, QUADREL_GPU_KERNEL(collect_j_forces), by_atom,
                                                             fixed_point_.sums, unit_in(pass))});
}

void TiledPairs::add_large_forces() const {
    for (int pass = 1; plan_.has_half_lists && has_more_.read().front() != 0; ++pass) {
        has_more_.write(std::array{0U});
        // If every finite float has fitted at the last unit, the j-forces that remain are not finite, and no pass can
        // add them.
        if (std::ldexp(unit_in(pass - 1), kernels::MOST_FIXED_POINT_BITS) > std::numeric_limits<float>::max()) return;
        atoms_.device().run(measure_i_clusters(pass));
    }
}

void TiledPairs::count_in(WorkCounts& work_counts) const {
    work_counts.rules = rules_;
    work_counts.pairs_in_double = plan_.grid.double_precision != 0;
    work_counts.halo_slot_bytes = static_cast<double>(slot_bytes_);
    std::vector<kernels::Tile> tiles = tiles_.read(plan_.grid.end_tile);
    std::vector<std::uint16_t> lengths = lengths_.read();
    kernels::Lists lists{};
    lists.tiles = tiles.data();
    lists.lengths = lengths.data();
    lists.chunks = static_cast<kernels::uint4*>(chunks_.memory()->handle());
    count_lists_in(work_counts, plan_, atoms_.device().traits(), lists);
}

}  // namespace quadrel::md

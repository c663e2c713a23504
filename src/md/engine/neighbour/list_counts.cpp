#include "md/engine/neighbour/list_counts.hpp"

#include <span>

#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

namespace quadrel::md {
namespace {

/// The bytes that one entry of a neighbour list takes, and the pairs that a pair kernel evaluates for it.
struct EntrySize {
    std::size_t bytes;
    std::size_t pairs;
};

EntrySize entry_size(const TilePlan& plan, const device::Traits& device) {
    if (plan.has_cluster_lists) return {sizeof(kernels::uint), kernels::I_CLUSTER_ATOMS};
    if (!device.is_host) return {plan.chunk_bytes(), 8};
    return {sizeof(kernels::uint),
            device.vector_bytes / (plan.grid.double_precision != 0 ? sizeof(double) : sizeof(float))};
}

std::size_t entries_in(const kernels::Tile& tile, const TilePlan& plan, const device::Traits& device,
                       const kernels::Lists& lists) {
    using namespace kernels;
    std::size_t entries = 0;
    if (plan.has_cluster_lists) {
        for (const ICluster& i_cluster : std::span(i_clusters_of(lists, tile), i_cluster_count(tile)))
            entries += i_cluster.words;
        return entries;
    }
    for (const ushort length : std::span(lists.lengths + tile.first_atom, tile.atom_count)) entries += length;
    return entries - (device.is_host ? tile.atom_count : 0);  // there a list starts with a count
}

std::size_t entries_in_outer_shell(const kernels::Tile& tile, const TilePlan& plan, const device::Traits& device,
                                   const kernels::Lists& lists) {
    using namespace kernels;
    std::size_t entries = 0;
    if (plan.has_cluster_lists) {
        for (const ICluster& i_cluster : std::span(i_clusters_of(lists, tile), i_cluster_count(tile)))
            entries += i_cluster.outer_iterations * plan.warp_size;
    } else if (device.is_host) {
        const uint* next = list_words(plan.grid, lists, tile);
        for (const ushort length : std::span(lists.lengths + tile.first_atom, tile.atom_count)) {
            entries += parts_of({next, length}).back().size();
            next += length;
        }
    }
    return entries;
}

}  // namespace

std::int64_t listed_pairs(const kernels::Tile& tile, const TilePlan& plan, const device::Traits& device,
                          const kernels::Lists& lists) {
    return static_cast<std::int64_t>(entries_in(tile, plan, device, lists) * entry_size(plan, device).pairs);
}

void count_lists_in(WorkCounts& work_counts, const kernels::Tile& tile, const TilePlan& plan,
                    const device::Traits& device, const kernels::Lists& lists) {
    const EntrySize each = entry_size(plan, device);
    const std::size_t entries = entries_in(tile, plan, device, lists);
    work_counts.halo_slots += tile.halo_size;
    work_counts.list_bytes += static_cast<double>(entries * each.bytes);
    work_counts.pairs += static_cast<double>(entries * each.pairs);
    work_counts.outer_shell_pairs +=
        static_cast<double>(entries_in_outer_shell(tile, plan, device, lists) * each.pairs);
}

}  // namespace quadrel::md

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

void count_entries(WorkCounts& work_counts, EntrySize each, std::size_t entries, std::size_t in_outer_shell) {
    work_counts.list_bytes += static_cast<double>(entries * each.bytes);
    work_counts.pairs += static_cast<double>(entries * each.pairs);
    work_counts.outer_shell_pairs += static_cast<double>(in_outer_shell * each.pairs);
}

}  // namespace

void count_lists_in(WorkCounts& work_counts, const TilePlan& plan, const device::Traits& device,
                    const kernels::Lists& lists) {
    using namespace kernels;
    const std::size_t lanes = device.vector_bytes / (plan.grid.double_precision != 0 ? sizeof(double) : sizeof(float));
    for (const Tile& tile : std::span(lists.tiles, plan.grid.end_tile)) {
        work_counts.halo_slots += tile.halo_size;
        if (plan.has_cluster_lists) {
            for (const ICluster& i_cluster : std::span(i_clusters_of(lists, tile), i_cluster_count(tile)))
                count_entries(work_counts, {sizeof(uint), I_CLUSTER_ATOMS}, i_cluster.words,
                              i_cluster.outer_iterations * plan.warp_size);
        } else if (device.is_host) {
            const uint* next = list_words(plan.grid, lists, tile);
            for (const ushort length : std::span(lists.lengths + tile.first_atom, tile.atom_count)) {
                const auto [near, outer_shell] = parts_of({next, length});
                count_entries(work_counts, {sizeof(uint), lanes}, near.size() + outer_shell.size(), outer_shell.size());
                next += length;
            }
        } else {
            for (const ushort chunks : std::span(lists.lengths + tile.first_atom, tile.atom_count))
                count_entries(work_counts, {plan.chunk_bytes(), 8}, chunks, 0);
        }
    }
}

}  // namespace quadrel::md

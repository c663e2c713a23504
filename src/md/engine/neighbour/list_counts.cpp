#include "md/engine/neighbour/list_counts.hpp"

#include <span>

#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

namespace quadrel::md {
namespace {

struct EntrySize {
    std::size_t bytes;
    std::size_t pairs;
};

void count_entries(Census& census, EntrySize each, std::size_t entries, std::size_t in_fringe) {
    census.list_bytes += static_cast<double>(entries * each.bytes);
    census.pairs += static_cast<double>(entries * each.pairs);
    census.fringe_pairs += static_cast<double>(in_fringe * each.pairs);
}

}  // namespace

void count_lists_in(Census& census, const TilePlan& plan, const device::Traits& device, const kernels::Lists& lists) {
    using namespace kernels;
    const std::size_t lanes = device.vector_bytes / (plan.grid.double_precision != 0 ? sizeof(double) : sizeof(float));
    for (const Tile& tile : std::span(lists.tiles, plan.grid.end_tile)) {
        census.halo_slots += tile.halo_size;
        if (plan.bunched) {
            for (const Bunch& bunch : std::span(bunches_of(lists, tile), bunch_count(tile)))
                count_entries(census, {sizeof(uint), BUNCH_ATOMS}, bunch.words, bunch.fringe_turns * plan.team_size);
        } else if (device.is_host) {
            const uint* next = list_words(plan.grid, lists, tile);
            for (const ushort length : std::span(lists.lengths + tile.first_atom, tile.atom_count)) {
                const auto [near, fringe] = parts_of({next, length});
                count_entries(census, {sizeof(uint), lanes}, near.size() + fringe.size(), fringe.size());
                next += length;
            }
        } else {
            for (const ushort chunks : std::span(lists.lengths + tile.first_atom, tile.atom_count))
                count_entries(census, {plan.chunk_bytes(), 8}, chunks, 0);
        }
    }
}

}  // namespace quadrel::md

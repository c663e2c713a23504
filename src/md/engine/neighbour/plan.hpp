#pragma once

#include <optional>
#include <vector>

#include "device/device.hpp"
#include "md/engine/core/pair_arithmetic.hpp"
#include "md/engine/core/tuning.hpp"
#include "md/engine/neighbour/distributed_positions.hpp"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

struct CellPlan {
    kernels::Grid grid{};  ///< with a first guess at the capacities
    Mat3 torus{};
    double half_skin = 0;  ///< lists hold until an atom has moved this far: half the skin
};

/// The shape of the cells and tiles for one system on one device. It follows from the torus and the device's
/// traits alone, never from a timing, since it sets the order of sums.
struct TilePlan : CellPlan {
    std::size_t group_size = 0;
    std::size_t search_group_size = 0;
    std::size_t warp_size = 1;
    int slot_bits = 16;   ///< in an atom's list on a GPU; 12 where halos are small enough
    bool staged = false;  ///< whether halos go to local memory
    bool molecular = false;
    bool has_cluster_lists = false;  ///< whether the lists are those of cluster_list/i_clusters.kernel.h
    bool has_half_lists = false;     ///< whether those have each pair once; see core/fixed_point_forces.kernel.h

    double halo_volume = 0;
    std::size_t halo_limit = 0;        ///< a halo may grow to this many slots; more needs another plan
    std::size_t halo_force_bytes = 0;  ///< for each slot of each tile, on the CPU; see pair/halo_forces.hpp

    /// Raises the capacities to what an overflow asked for, and a little more.
    void make_room(std::size_t halo_slots, std::size_t chunks);

    /// What `list_neighbours` stages for a slot.
    [[nodiscard]] std::size_t candidate_bytes() const;

    /// The local memory of `list_neighbours`.
    [[nodiscard]] std::size_t search_bytes() const;

    /// What the pair kernels keep in local memory for a slot.
    [[nodiscard]] std::size_t slot_bytes(const PairArithmetic& arithmetic) const;

    [[nodiscard]] std::size_t chunk_bytes() const { return static_cast<std::size_t>(slot_bits); }  ///< of 8 slots
};

struct PlanRequest {
    const device::Traits& device;
    const Tuning& tuning;
    const PairArithmetic& arithmetic;
    const Torus& torus;
    double range;  ///< the longest cutoff, or a diameter if that is longer
    std::size_t atoms;
    bool molecular;
    bool has_mesh;
    bool may_halve;  ///< whether reactions have a unit, and no other rank to go to
};

/// No torus if lists are of no use: nothing acts, or every pair is in range.
Torus torus_for_tiles(const Box& box, const DistributedPositions& all_positions, double range);

/// Nothing if the torus is not fitted for this range, or a halo would outgrow 16-bit slots.
std::optional<TilePlan> plan_tiles(const PlanRequest& request);

// For collisions or domains, where pair forces need no tiles. The diameter may be zero.
Torus torus_for_cells(const Box& box, const DistributedPositions& all_positions, double largest_diameter);
CellPlan plan_cells(const Torus& torus, double largest_diameter, bool is_split);

}  // namespace quadrel::md

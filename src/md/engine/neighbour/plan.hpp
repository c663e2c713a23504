// The planner of the neighbour search. From the atoms' positions and the device's traits it chooses the torus, the
// skin, the cells and tiles (neighbour/grid.kernel.h), the kind of neighbour list and the sizes of launches.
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

/// The grid of cells that atoms are sorted into. Collisions and domain decomposition need one even with no tiles.
struct CellPlan {
    kernels::Grid grid{};  ///< with a first guess at the capacities
    Mat3 torus{};          ///< the three periods of the torus
    double half_skin = 0;  ///< the lists hold until an atom is this far from its anchor
};

/// The cells, tiles and neighbour lists for one system on one device. The plan sets the order of floating-point sums,
/// so for reproducibility it follows from the PlanRequest alone, and never from a timing.
struct TilePlan : CellPlan {
    std::size_t group_size = 0;         ///< threads in a group of the pair kernels
    std::size_t search_group_size = 0;  ///< threads in a group of `list_neighbours`
    std::size_t warp_size = 1;
    std::size_t list_lanes = 1;  ///< how many lanes of a warp share one of a GPU's atom lists; a power of two
    int slot_bits = 16;          ///< bits for a slot in a GPU's atom list; 12 where halos are small enough
    bool staged = false;         ///< whether tile halos are copied to local memory, or read from device memory
    bool molecular = false;
    bool has_cluster_lists = false;  ///< whether the lists are those of cluster_list/i_clusters.kernel.h
    bool has_half_lists = false;  ///< whether cluster lists have each pair once; see core/fixed_point_forces.kernel.h

    double halo_volume = 0;            ///< of one tile halo; turns the size of an overflowing halo into a density
    std::size_t halo_limit = 0;        ///< a halo may grow to this many slots; more needs another plan
    std::size_t halo_force_bytes = 0;  ///< for each halo slot on the CPU; see forces/pair/halo_forces.hpp

    /// The size of group for which the kernels of atom lists are compiled. With half as many threads, each may have
    /// twice the registers.
    std::size_t most_threads = 1024;

    /// A GPU's atom list of over so many chunks shows that the system has got much denser than it was planned for.
    std::optional<std::size_t> crowded_chunks;

    /// Raises the capacities to what an overflow asked for, and a little more.
    void reserve(std::size_t halo_slots, std::size_t chunks);

    /// The bytes of local memory that `list_neighbours` needs for each slot of a staged halo.
    [[nodiscard]] std::size_t candidate_bytes() const;

    /// The bytes of local memory that one group of `list_neighbours` needs in all.
    [[nodiscard]] std::size_t search_bytes() const;

    /// The bytes of local memory that the pair kernels need for each slot: the atom, and with half lists its j-force.
    [[nodiscard]] std::size_t slot_bytes(const PairArithmetic& arithmetic) const;

    /// The local memory that a group of a pair kernel needs for a halo buffer with slots of this size; and that of a
    /// measuring kernel, which also adds up its sums there.
    [[nodiscard]] std::size_t halo_buffer_bytes(std::size_t slot_size) const;
    [[nodiscard]] std::size_t measuring_bytes(std::size_t slot_size) const;

    /// The bytes in one chunk of an atom list, which is 8 slots of `slot_bits` bits each.
    [[nodiscard]] std::size_t chunk_bytes() const { return static_cast<std::size_t>(slot_bits); }
};

/// Everything that a TilePlan depends on.
struct PlanRequest {
    const device::Traits& device;
    const Tuning& tuning;
    const PairArithmetic& arithmetic;
    const Torus& torus;
    double range;       ///< the longest cutoff, or a diameter if that is longer
    std::size_t atoms;  ///< on all ranks together
    bool molecular;
    bool has_mesh;            ///< whether PME's launches run beside the pair kernel
    bool may_use_half_lists;  ///< whether j-forces have a fixed-point unit
    int ranks = 1;
};

/// The torus for pair forces with cutoff `range` and the widest skin. The result is empty (its `list_radius` is zero)
/// where neighbour lists are of no use: there is no cutoff that fp32 can hold, or the system is open and all its atoms
/// are within `range` of the first.
Torus torus_for_tiles(const Box& box, const DistributedPositions& all_positions, double range);

/// The plan with the least estimated cost. There is none if the torus is not fitted for this range, or if no tile halo
/// is small enough for 16-bit slots and for the search's local memory.
std::optional<TilePlan> plan_tiles(const PlanRequest& request);

/// What a module asks of the cells in which it finds its own neighbours.
struct CellRequest {
    double range = 0;  ///< the largest diameter of its spheres, which may be zero

    /// That of the module's lists, where the pair forces have none. By default it goes by the spacing of the atoms.
    std::optional<double> skin{};
    double skin_in_spacings = 0.5;
};

// These two plan cells without tile halos or pair lists, for collisions, grains or domain decomposition in a system
// whose pair forces use no tiles. `is_split` says whether there are several ranks.
Torus torus_for_cells(const Box& box, const DistributedPositions& all_positions, CellRequest request);
CellPlan plan_cells(const Torus& torus, CellRequest request, bool is_split);

}  // namespace quadrel::md

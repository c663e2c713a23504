// What an engine saves in order to go on later, for a checkpoint or to go back to an earlier step. The physical state
// serves any engine. ExactRestartState adds what a device engine needs to repeat its round-off bit for bit.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/model/atom_arrays.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The periodic region that a grid of cells covers. For a box full of atoms it is the box itself, while an open axis or
/// a mostly empty box is folded onto a smaller torus; see md/engine/neighbour/grid.kernel.h.
struct Torus {
    Mat3 periods{};
    std::array<int, 3> folds{};  ///< along each axis, the tori in one period of the box; 0 if the axis is open
    double density = 0;          ///< the number density that a typical atom sees around it, on the torus
    double list_radius = 0;      ///< the longest list radius that the torus was fitted for; zero for no torus

    [[nodiscard]] Box cell() const { return {periods, {true, true, true}}; }
    [[nodiscard]] bool is_folded() const { return folds != std::array{1, 1, 1}; }
};

/// What a device engine planned its cells, neighbour lists and PME mesh from. The plan sets the order of every sum, so
/// an exact restart must make the same plan again.
struct GridParameters {
    Mat3 box{};
    Torus for_tiles;
    Torus for_cells;  ///< used if there are no tiles, but collisions or several ranks need cells
};

/// The domain decomposition: how the tiles are shared out among the ranks. `owners` is empty on one rank.
struct Decomposition {
    std::int64_t ranks = 1;
    std::vector<int> owners{};     ///< the rank that owns each tile
    std::int64_t extra_cells = 0;  ///< how many cells the ghost layer reaches beyond the tile halos
};

/// How a device engine came to its state, as far as the round-off of the next steps depends on it. With this the engine
/// makes the same plan, order of atoms and neighbour lists again. Arrays are indexed by atom id.
struct ExactRestartState {
    GridParameters grid_parameters;
    Decomposition decomposition;
    Vec3 scale_since_plan{1, 1, 1};      ///< the scaling of the box since the plan was made
    double half_skin = 0;                ///< the lists were valid while each atom stayed this near to its anchor
    std::int64_t contact_limit = 0;      ///< without tiles, a longer list of contacts calls for new cells
    std::int64_t synchronized_step = 0;  ///< the last step at which the stored velocities were at the full step

    std::vector<Vec3> anchors;               ///< the points that the lists were made from
    std::vector<Vec3> positions;             ///< wrapped by the same periods as the anchors
    std::vector<std::array<int, 3>> images;  ///< the periods of the torus that unwrap the positions
    std::vector<Vec3> velocities;            ///< as stored: at the half step, except at `synchronized_step`

    // Only with collisions: Window::clock and Window::span, from md/engine/collisions/paths.kernel.h.
    double clock = 0;
    double window_span = 0;

    AtomArrays fields;  ///< those per-atom fields that only an exact restart needs
};

// The per-atom fields of a system with collisions.
inline constexpr const char* collision_age_field = "collision_age";        ///< the time since the atom's last collision
inline constexpr const char* collision_excess_field = "collision_excess";  ///< ExcessRows; if absent, nothing is owed
inline constexpr const char* collision_totals_field = "collision_totals";  ///< Impacts, for the exact restart
inline constexpr std::size_t collision_totals_width = 8;

/// With friction, wells or thermal walls, a sphere has its `spin_field`, and the rest of its kernels::InternalState in
/// this one: the number from 1 of the atom that it last crossed an edge with or else 0, the level, and the hits.
inline constexpr const char* collision_notes_field = "collision_notes";
using CollisionNotes = std::array<double, 3>;

/// A sphere's account of the excess energy of its collisions: the energy, the three components of the moment, and the
/// partner. These are the fields of Excess in md/physics/collision/excess.kernel.h.
using ExcessRow = std::array<double, 5>;

/// The collisions so far.
struct CollisionHistory {
    std::int64_t count = 0;
    Mat3 impulse_virial{};
};

/// What modules such as the barostat carry from one step to the next, as arrays of numbers under names of the form
/// "module/array". Snapshots, ranks and checkpoints pass them on without knowing what they mean. A module whose arrays
/// are absent starts afresh.
using ModuleStates = std::map<std::string, std::vector<double>>;

/// The array of this name; none if it is absent, or has another size.
template <std::size_t Size>
std::optional<std::array<double, Size>> saved_numbers(const ModuleStates& states, const std::string& name) {
    const auto found = states.find(name);
    if (found == states.end() || found->second.size() != Size) return std::nullopt;
    std::array<double, Size> numbers{};
    std::ranges::copy(found->second, numbers.begin());
    return numbers;
}

/// All that an engine needs to go on. Any engine can restore a snapshot that any other has taken of the same system.
struct Snapshot {
    State state;
    Mat3 box{};
    Vec3 box_scale{1, 1, 1};  ///< the scaling of the box along x, y and z since the start
    CollisionHistory collisions;
    std::optional<ExactRestartState> exact_restart;
    ModuleStates modules{};
    AtomArrays fields{};  ///< what atoms carry beside their positions and velocities
};

constexpr double snapshot_bytes_per_atom(bool has_collisions) {
    return 5 * sizeof(Vec3) + 3 * sizeof(int) + (has_collisions ? 9 * sizeof(double) + sizeof(ExcessRow) : 0);
}

}  // namespace quadrel::md

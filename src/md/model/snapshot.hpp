#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// The periodic cell that a grid of cells covers; see engine/neighbour/grid.kernel.h.
struct Torus {
    Mat3 periods{};
    std::array<int, 3> folds{};  ///< as Axis::folds
    double density = 0;          ///< that a typical atom sees around it, on the torus
    double reach = 0;            ///< the longest that it was fitted for; zero for no torus

    [[nodiscard]] Box cell() const { return {periods, {true, true, true}}; }
    [[nodiscard]] bool is_folded() const { return folds != std::array{1, 1, 1}; }
};

/// What a device engine planned its cells, lists and mesh from. The plan sets the order of every sum.
struct GridParameters {
    Mat3 box{};
    Torus for_tiles;
    Torus for_cells;  ///< if there are no tiles, but collisions or several ranks
};

/// How the tiles are shared out among ranks. Empty for one.
struct Decomposition {
    std::int64_t ranks = 1;
    std::vector<int> owners{};     ///< by tile
    std::int64_t extra_cells = 0;  ///< of ghosts, beyond the halo
};

/// How a device engine came to its state, as far as the next steps' round-off depends on it. Arrays are by id.
struct ExactRestartState {
    GridParameters grid_parameters;
    Decomposition decomposition;
    Vec3 scale_since_plan{1, 1, 1};
    double half_skin = 0;  ///< the lists held within this distance of the anchors
    std::int64_t contact_limit = 0;
    std::int64_t synchronized_step = 0;  ///< the last at which no kick was owed

    std::vector<Vec3> anchors;               ///< the positions that the lists were made from
    std::vector<Vec3> positions;             ///< wrapped as the anchors are
    std::vector<std::array<int, 3>> images;  ///< the periods of the torus that unwrap them
    std::vector<Vec3> velocities;            ///< without the kick that is owed

    // With collisions, as in engine/collisions/paths.kernel.h.
    double clock = 0;
    double window_span = 0;
    std::vector<std::array<double, 8>> impacts;
};

/// What a sphere owes of the excess energy of its collisions, as in collision/excess.kernel.h: the energy, the three
/// components of the moment, and the partner.
using ExcessRow = std::array<double, 5>;

/// The collisions so far.
struct CollisionHistory {
    std::int64_t count = 0;
    Mat3 impulse_virial{};
    std::vector<double> ages;         ///< the time since each atom's last; empty if the system has no collisions
    std::vector<ExcessRow> excess{};  ///< by id; may be empty, if nobody owes anything
};

/// All that an engine needs to go on. Any engine takes any other's.
struct Snapshot {
    State state;
    Mat3 box{};
    Vec3 box_scale{1, 1, 1};  ///< of the box since the start
    CollisionHistory collisions;
    std::optional<ExactRestartState> exact_restart;
};

constexpr double snapshot_bytes_per_atom(bool has_collisions) {
    return 5 * sizeof(Vec3) + 3 * sizeof(int) + (has_collisions ? 9 * sizeof(double) + sizeof(ExcessRow) : 0);
}

}  // namespace quadrel::md

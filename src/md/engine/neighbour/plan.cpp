// The planner tries many ways to cut the torus into tiles and cells, estimates the cost of a step for each, and keeps
// the cheapest. The cases that comments name (lj1m, dhfr and so on) are the benchmarks listed in docs/commands.md.

#include "md/engine/neighbour/plan.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/preferences.hpp"
#include "md/engine/neighbour/torus.hpp"

#include "md/engine/core/reduction.kernel.h"

namespace quadrel::md {
namespace {

constexpr std::size_t most_slots = 65520;  // the most that 16 bits can number, in whole clusters of 16
constexpr int narrow_bits = 12;            // bits for a slot in an atom list, if the halo is small enough
constexpr std::size_t line_chunks = 8;     // chunks of a cluster list that hold a word for each lane of a warp
constexpr double widest_skin = 0.45;       // in cutoffs
/// How far beyond the cutoff the outer shell starts, in skins. dhfr-rf is as fast with 0.05, and 2% slower with 0.5.
constexpr double outer_shell_depth = 0.15;
/// What an i-cluster's extent adds to the effective list radius, as a fraction of the mean edge of its bounding box.
constexpr double i_cluster_radius = 0.41;

double radius_about_first(const DistributedPositions& all_positions) {
    return all_positions.largest([first = all_positions.first()](Vec3 position) { return norm(position - first); });
}

/// The value of `Grid::slant`: Gershgorin's bound on the largest eigenvalue of the matrix of cosines between the
/// normals of the cell's faces.
double slant_of(const Box& cell) {
    Mat3 normals = reciprocal(cell.vectors);
    for (Vec3& normal : normals) normal = normal / norm(normal);
    double slant = 1;
    for (const Vec3& normal : normals) {
        const Vec3 cosines = project(normals, normal);
        slant = std::max(slant, std::abs(cosines.x) + std::abs(cosines.y) + std::abs(cosines.z));
    }
    return slant;
}

kernels::Axis make_axis(double width, int tiles, int tile_cells, double list_radius, int folds) {
    const double cell_width = width / tiles / tile_cells;
    const auto halo_depth = static_cast<int>(std::ceil(list_radius / cell_width));
    return {tiles,
            tile_cells,
            halo_depth,
            folds,
            kernels::divisor(tile_cells),
            kernels::divisor(tile_cells + 2 * halo_depth),
            static_cast<float>(cell_width),
            static_cast<float>(1 / cell_width)};
}

/// The candidate ways to cut one axis into tiles, with `cells_in_radius` cells or fewer across the list radius.
std::vector<kernels::Axis> cuts_of(double width, int folds, double list_radius, int cells_in_radius) {
    constexpr int widest_tile = 12;  // in list radii; fp32 coordinates get coarser as tiles grow
    const double most_cells = std::floor(width * cells_in_radius / list_radius);

    // Try every small number of tiles, to fit the device's compute units, and the numbers that make cells thinnest.
    std::set<int> counts;
    for (int tiles = 1; tiles <= 16; ++tiles) counts.insert(tiles);
    for (int cells = 1; cells <= widest_tile * cells_in_radius; ++cells)
        counts.insert(static_cast<int>(most_cells / cells));

    std::vector<kernels::Axis> cuts;
    for (const int tiles : counts) {
        if (tiles < 1 || tiles > most_cells || width / tiles > widest_tile * list_radius) continue;
        const auto tile_cells = static_cast<int>(most_cells / tiles);
        if (most_cells * tile_cells > std::numeric_limits<int>::max()) continue;  // a Divisor would be inexact
        cuts.push_back(make_axis(width, tiles, tile_cells, list_radius, folds));
    }
    return cuts;
}

std::size_t round_up(double value, std::size_t step) {
    return static_cast<std::size_t>(std::ceil(value / static_cast<double>(step))) * step;
}

/// The number of atoms in a tile of a liquid fluctuates about its `mean`. This allows for about three standard
/// deviations.
double with_scatter(double mean) {
    return 1.02 * mean + 0.5 * std::sqrt(mean);
}

/// The slots that a tile halo should be able to grow to without a new plan.
std::size_t wanted_halo_slots(const kernels::Grid& grid) {
    return round_up(1.1 * grid.halo_capacity, 16);
}

/// Finds the cheapest TilePlan for a request, either with half cluster lists or without.
class Planner {
public:
    Planner(const PlanRequest& request, bool has_half_lists)
        : request_(request),
          preferences_(preferences_for(request)),
          has_cluster_lists_(suits_cluster_lists(request)),
          has_half_lists_(has_half_lists),
          local_bytes_(request.tuning.local_bytes.value_or(request.device.local_bytes)),
          cell_(request.torus.cell()),
          density_(request.torus.density),
          skin_(skin_of(preferences_.skin)),
          list_radius_(request.range + skin_) {}

    [[nodiscard]] std::optional<TilePlan> best() const {
        const auto cells_across = [&](double width, double most) {
            return static_cast<int>(std::clamp(std::round(list_radius_ / width), 1.0, most));
        };
        const int rows = cells_across(std::cbrt(preferences_.atoms_in_cube / density_), 3);
        const int along_row = cells_across(preferences_.atoms_in_cell / density_ / std::pow(list_radius_ / rows, 2), 8);
        const Vec3 widths = cell_.widths();
        const auto x_cuts = cuts_of(widths.x, request_.torus.folds[0], list_radius_, along_row);
        const auto y_cuts = cuts_of(widths.y, request_.torus.folds[1], list_radius_, rows);
        const auto z_cuts = cuts_of(widths.z, request_.torus.folds[2], list_radius_, rows);

        std::optional<TilePlan> best;
        double least_cost = std::numeric_limits<double>::infinity();
        for (const kernels::Axis& z : z_cuts) {
            for (const kernels::Axis& y : y_cuts) {
                for (const kernels::Axis& x : x_cuts) {
                    TilePlan plan;
                    plan.molecular = request_.molecular;
                    plan.has_cluster_lists = has_cluster_lists_;
                    plan.has_half_lists = has_half_lists_;
                    plan.warp_size = request_.device.warp_size;
                    plan.grid.x = x;
                    plan.grid.y = y;
                    plan.grid.z = z;
                    if (const double cost = size_up(plan); cost < least_cost) {
                        least_cost = cost;
                        best = plan;
                    }
                }
            }
        }
        if (!best) return best;
        describe_geometry(*best);
        share_lists(*best);
        if (has_units_to_itself(*best)) best->most_threads = 512;
        if (has_cluster_lists_ && request_.device.layers > 1) leave_room(*best);
        return best;
    }

private:
    /// Converts a skin in mean distances between atoms to a length, limited to what the torus is fitted for.
    [[nodiscard]] double skin_of(double distances) const {
        return std::min(distances / std::cbrt(density_), 0.99 * widest_skin * request_.range);
    }

    [[nodiscard]] double atoms_in_tile(const kernels::Grid& grid) const {
        return density_ * cell_.volume() / kernels::tile_count(grid);
    }

    /// Whether all tiles run at once, each on a compute unit of its own.
    [[nodiscard]] bool is_one_wave(const kernels::Grid& grid) const {
        return kernels::tile_count(grid) <= request_.device.compute_units;
    }

    /// The final skin. In a small system a rebuild costs much and a thicker outer shell little, so half lists widen the
    /// skin as far as the tile halo's whole cells allow. On an H100 that saves 4% of dhfr's time. It would cost 90,000
    /// atoms of water 2%.
    [[nodiscard]] double skin_for(const kernels::Grid& grid) const {
        if (!has_half_lists_ || !is_one_wave(grid) || request_.tuning.skin) return skin_;
        const auto room = [&](kernels::Axis axis) {
            return 0.999 * axis.halo_depth * axis.cell_width - request_.range;
        };
        return std::max(skin_, std::min({room(grid.x), room(grid.y), room(grid.z), skin_of(1)}));
    }

    /// The expected number of neighbours in a full list. An i-cluster's atoms fill a segment of a row of cells, so the
    /// segment's length and the row's cross-section give the i-cluster's extent.
    [[nodiscard]] double neighbours_in(const kernels::Grid& grid, double list_radius) const {
        const double length = int{kernels::I_CLUSTER_ATOMS} / (density_ * grid.y.cell_width * grid.z.cell_width);
        const double mean_edge = (length + grid.y.cell_width + grid.z.cell_width) / 3;
        return atoms_within(list_radius + (has_cluster_lists_ ? i_cluster_radius * mean_edge : 0), density_);
    }

    /// Whether two groups are to share a compute unit. In a long queue of tiles, each then hides the latency of the
    /// other's start and end, which saves 4% of dhfr27's time on an H200. But a tile must have two i-clusters for each
    /// of 16 warps: with 96 atoms, as under a cutoff of 1.2 nm, a step takes a tenth longer than with one large tile.
    [[nodiscard]] bool shares_unit(const TilePlan& plan) const {
        const std::size_t halo_buffer_bytes = wanted_halo_slots(plan.grid) * plan.slot_bytes(request_.arithmetic);
        return has_cluster_lists_ && fills_two_tiles(request_) && atoms_in_tile(plan.grid) >= 128 &&
               2 * halo_buffer_bytes < local_bytes_;
    }

    /// Sets the group sizes for cluster lists. A group that holds a compute unit for the whole step takes fewer warps
    /// if PME's launches have to run beside it. On an H200, a step of dhfr takes 65, 57 and 61 us with 16, 20 and 24
    /// warps, and one of dhfr-rf, which has no PME, 44 and 42 us with 24 and 32. In two waves, charmm-npt takes 213 and
    /// 220 us with 24 and 32.
    void choose_warps(TilePlan& plan) const {
        const auto threads_for = [&](std::size_t warps) {
            return std::min(request_.device.max_group_size, warps * plan.warp_size);
        };
        const bool takes_half = request_.arithmetic.double_precision || shares_unit(plan);
        plan.group_size = threads_for(takes_half ? 16 : !request_.has_mesh ? 32 : is_one_wave(plan.grid) ? 20 : 24);

        // With 16 warps, two groups of the search share a compute unit, which saves 1.5% of dhfr27's time.
        plan.search_group_size = threads_for(takes_half && !is_one_wave(plan.grid) ? 16 : 32);
    }

    /// Sizes the groups and the tile halo for the plan's axes. Returns the estimated time of a step, in units of one
    /// pair evaluation, or infinity if the halo does not fit.
    double size_up(TilePlan& plan) const {
        kernels::Grid& grid = plan.grid;
        const double tile_volume = cell_.volume() / grid.x.tiles / grid.y.tiles / grid.z.tiles;
        const double atoms = density_ * tile_volume;
        plan.halo_volume = tile_volume * kernels::cells_in_halo(grid) / kernels::cells_in_tile(grid);
        if (has_half_lists_)
            plan.halo_volume *= 1 - static_cast<double>(grid.z.halo_depth) / kernels::halo_width(grid.z);
        const double slots = density_ * plan.halo_volume;
        const double most_atoms = with_scatter(atoms);
        plan.group_size =
            round_up(std::clamp(most_atoms, std::min(128.0, preferences_.tile_atoms), preferences_.tile_atoms), 32);
        plan.search_group_size = plan.group_size;
        grid.halo_capacity = round_up(slots + 32, 16);
        if (has_cluster_lists_) choose_warps(plan);
        grid.double_precision = request_.arithmetic.double_precision ? 1 : 0;
        if (request_.device.is_host)
            plan.halo_force_bytes = 3 * (request_.arithmetic.double_precision ? sizeof(double) : sizeof(float));

        const std::size_t unstaged_bytes = plan.search_bytes();
        if (unstaged_bytes > local_bytes_ || wanted_halo_slots(grid) > most_slots)
            return std::numeric_limits<double>::infinity();
        const std::size_t room = std::min((local_bytes_ - unstaged_bytes) / plan.candidate_bytes(),
                                          local_bytes_ / plan.slot_bytes(request_.arithmetic));
        plan.staged = wanted_halo_slots(grid) <= room;
        if (has_half_lists_ && !plan.staged) return std::numeric_limits<double>::infinity();
        plan.halo_limit =
            std::min({most_slots, plan.staged ? room : most_slots, std::size_t{2} * grid.halo_capacity}) / 16 * 16;
        if (!request_.device.is_host && !has_cluster_lists_ && 1.25 * grid.halo_capacity <= 1 << narrow_bits) {
            plan.slot_bits = narrow_bits;
            plan.halo_limit = std::min<std::size_t>(plan.halo_limit, 1 << narrow_bits);
        }

        const double per_atom =
            (neighbours_in(grid, list_radius_) * (has_half_lists_ ? 0.6 : 1) + 20) * (plan.staged ? 1 : 4);
        const double overfull = most_atoms > preferences_.tile_atoms ? 1 + most_atoms / preferences_.tile_atoms : 1;
        const double per_slot = has_half_lists_ ? 11 : 4;  // to load the slot, and to add up its j-force
        const double per_tile =
            static_cast<double>(round_up(atoms, 32)) * per_atom * overfull + per_slot * slots + 2000;
        const double busy_tiles = static_cast<double>(request_.atoms) / atoms;
        return (shares_unit(plan) ? 0.85 : 1) * per_tile * waves_of(busy_tiles);
    }

    /// How many tiles the busiest compute unit works on. Ranks share the tiles out by their work, which is uneven, so
    /// the busiest rank has some part of a tile more than the mean, however the tiles divide.
    [[nodiscard]] double waves_of(double tiles) const {
        const auto units = static_cast<double>(request_.device.compute_units);
        const double waves = std::ceil(tiles / units - 1e-6);
        if (request_.ranks == 1 || !request_.device.is_host) return waves;
        const double excess_tiles = 0.5 * (1 - 1.0 / request_.ranks);
        return std::max(waves, (tiles + excess_tiles * request_.ranks) / units);
    }

    /// Completes the chosen plan with the torus, the radii, the half skin and a first guess at the lists' capacity.
    void describe_geometry(TilePlan& plan) const {
        kernels::Grid& grid = plan.grid;
        const Mat3& periods = plan.torus = cell_.vectors;
        grid.slant = static_cast<float>(slant_of(cell_));
        grid.folded = request_.torus.is_folded() ? 1 : 0;
        // The neighbours that one chunk holds. On the CPU that depends on how full the clusters are, so 16 is a guess.
        const double per_chunk = request_.device.is_host ? 16 : has_cluster_lists_ ? int{kernels::WORDS_IN_CHUNK} : 8;
        const bool is_by_atom = !request_.device.is_host && !has_cluster_lists_;
        const double skin = skin_for(grid);
        const double neighbours = neighbours_in(grid, request_.range + skin);
        const double longest =
            is_by_atom ? neighbours + 2 * std::sqrt(neighbours) : (has_half_lists_ ? 0.9 : 1.2) * neighbours + 9;
        // The atom-list pair kernel loads two chunks before it looks at the list's length, so there are at least two.
        grid.chunk_capacity = std::max<std::size_t>(2, round_up(longest / per_chunk, 1));
        if (is_by_atom) plan.crowded_chunks = grid.chunk_capacity + grid.chunk_capacity / 4 + 1;
        if (has_cluster_lists_) grid.chunk_capacity = round_up(grid.chunk_capacity, line_chunks);

        // The search and the half-skin check are in fp32, so the list radius gets a margin added and the half skin one
        // taken off. Both margins are well above the round-off at `radius`, the furthest that a listed atom lies from
        // its tile's centre.
        const double range = request_.range;
        const double radius =
            range + skin +
            (norm(periods[0]) / grid.x.tiles + norm(periods[1]) / grid.y.tiles + norm(periods[2]) / grid.z.tiles) / 2;
        grid.list_radius_squared = static_cast<float>(std::pow(range + skin, 2) + 2e-6 * radius * radius);
        plan.half_skin = std::max(0.0, skin / 2 - 2e-6 * radius);

        // Short lists have next to no outer shell, since one would cost a melt of FENE beads 3% on Zen 5.
        const double depth = atoms_within(range, density_) > 30 ? outer_shell_depth : 1;
        grid.outer_shell_squared = static_cast<float>(std::pow(range + depth * skin, 2));
        grid.range_squared = static_cast<float>(1.0001 * range * range);  // above the round-off of any cutoff
    }

    /// In a small system each compute unit has a tile of a few atoms, and a step lasts as long as one thread takes over
    /// its list. Several lanes then share each atom list, as long as each has two chunks to walk.
    void share_lists(TilePlan& plan) const {
        if (plan.warp_size == 1 || has_cluster_lists_ || !is_one_wave(plan.grid)) return;
        constexpr std::size_t most_lanes = 8;
        constexpr std::size_t most_threads = 512;  // with 1024, a step of lj64k takes 6% longer on an H200
        const double atoms = with_scatter(atoms_in_tile(plan.grid));
        const auto threads_for = [&](std::size_t lanes) {
            return round_up(atoms * static_cast<double>(lanes), plan.warp_size);
        };
        for (std::size_t lanes = 2; lanes <= most_lanes; lanes *= 2) {
            if (threads_for(lanes) > most_threads || 2 * lanes > plan.grid.chunk_capacity) break;
            plan.list_lanes = lanes;
            plan.group_size = std::max(plan.group_size, threads_for(lanes));
        }
    }

    /// Whether each group has a compute unit to itself, and at most 512 threads. Its threads may then take all the
    /// unit's registers, which saves 5% of the time of lj64k in fp64 on an H200. Molecules have other launches beside.
    [[nodiscard]] bool has_units_to_itself(const TilePlan& plan) const {
        const bool runs_alone = !request_.molecular && request_.ranks == 1 && request_.device.layers == 1;
        return runs_alone && is_one_wave(plan.grid) && plan.group_size <= 512;
    }

    /// One replica's overflow holds up all that share its launches. So their lists start with room for the scatter
    /// among many, and for a barostat's first compression.
    static void leave_room(TilePlan& plan) {
        kernels::Grid& grid = plan.grid;
        grid.halo_capacity =
            std::max<std::size_t>(grid.halo_capacity, std::min(plan.halo_limit, wanted_halo_slots(grid)));
        grid.chunk_capacity = round_up(1.5 * grid.chunk_capacity, line_chunks);
    }

    const PlanRequest& request_;
    Preferences preferences_;
    bool has_cluster_lists_;
    bool has_half_lists_;
    std::size_t local_bytes_;
    Box cell_;
    double density_;
    double skin_;
    double list_radius_;
};

}  // namespace

void TilePlan::reserve(std::size_t halo_slots, std::size_t chunks) {
    // An overflow stops a GPU for as long as many steps take. While a vapour condenses, one follows another, so the
    // buffers then grow in larger strides. That saves 3% of the first 10,000 steps of lj-drops on an H200.
    const bool is_getting_denser =
        crowded_chunks && std::max<std::size_t>(chunks, grid.chunk_capacity) > *crowded_chunks;
    const double halo_growth = is_getting_denser ? 1.25 : 1.05;
    const std::size_t roomy_halo = std::min(halo_limit, round_up(halo_growth * static_cast<double>(halo_slots), 16));
    grid.halo_capacity = std::max<std::size_t>(grid.halo_capacity, roomy_halo);
    grid.chunk_capacity = std::max<std::size_t>(grid.chunk_capacity, chunks + chunks / (is_getting_denser ? 4 : 16));
}

std::size_t TilePlan::candidate_bytes() const {
    return sizeof(kernels::uint4) + (molecular ? sizeof(std::uint32_t) : 0);
}

std::size_t TilePlan::slot_bytes(const PairArithmetic& arithmetic) const {
    return arithmetic.halo_slot_bytes() + (has_half_lists ? 3 * sizeof(std::int32_t) : 0);
}

std::size_t TilePlan::halo_buffer_bytes(std::size_t slot_size) const {
    return (staged ? grid.halo_capacity : 1) * slot_size;
}

std::size_t TilePlan::measuring_bytes(std::size_t slot_size) const {
    return std::max(halo_buffer_bytes(slot_size), group_size * kernels::SUMS_AT_ONCE * sizeof(double));
}

std::size_t TilePlan::search_bytes() const {
    const std::size_t scratch =
        has_cluster_lists ? kernels::WAITING_EACH * sizeof(std::uint16_t) : sizeof(std::uint32_t);
    return (staged ? grid.halo_capacity * candidate_bytes() : 0) + search_group_size * scratch +
           (kernels::cells_in_halo(grid) + 1) * sizeof(std::uint32_t);
}

Torus torus_for_cells(const Box& box, const DistributedPositions& all_positions, CellRequest request) {
    const double largest_diameter = request.range;
    const double extent = radius_about_first(all_positions);
    const double widest = 0.99 * box.narrowest_period();

    // Particles that collide only with walls have no diameter, so any cell size will do that spreads them over cells.
    const double spacing = extent > 0 ? extent / std::sqrt(static_cast<double>(all_positions.size)) : 1;
    Torus torus =
        fit_torus(box, all_positions, std::min(largest_diameter > 0 ? 3 * largest_diameter : spacing, widest));

    // In a thin gas, a longer list radius allows longer collision windows, and adds next to no contacts.
    const auto atoms_in_list_cube = [](const Torus& of) { return of.density * std::pow(of.list_radius, 3); };
    while (largest_diameter > 0 && !request.skin && atoms_in_list_cube(torus) < 1.5 &&
           3 * torus.list_radius < std::min(widest, extent)) {
        const Torus wider = fit_torus(box, all_positions, 3 * torus.list_radius);
        if (atoms_in_list_cube(wider) > 8) break;
        torus = wider;
    }
    return torus;
}

CellPlan plan_cells(const Torus& torus, CellRequest request, bool is_split) {
    const double skin = std::min(request.skin.value_or(request.skin_in_spacings / std::cbrt(torus.density)),
                                 torus.list_radius - request.range);
    const double list_radius = request.range + skin;
    // A cell is about as wide as the list radius. Where small spheres fill the gaps between large ones, a cell is
    // narrower, and holds about eight spheres.
    const double cell_width = std::min(list_radius, std::cbrt(8 / torus.density));
    const auto axis = [&](std::size_t index) {
        const double width = torus.cell().widths()[index];
        const int cells = std::max(1, static_cast<int>(width / cell_width));
        // A whole row of cells along x is one tile, unless it is too long for a Divisor. Domains are cut between tiles,
        // so on several ranks a row is divided into tiles of up to 16 cells.
        const int tiles = index != 0 || cells >= 40000 ? cells : is_split ? (cells + 15) / 16 : 1;
        return make_axis(width, tiles, cells / tiles, list_radius, torus.folds[index]);
    };

    kernels::Grid grid{};
    grid.x = axis(0);
    grid.y = axis(1);
    grid.z = axis(2);
    grid.folded = torus.is_folded() ? 1 : 0;
    // The list radius tells how much of the skin a shrinking box takes; see `half_skin_in`.
    grid.list_radius_squared = static_cast<float>(list_radius * list_radius);
    return {grid, torus.periods, skin / 2};
}

Torus torus_for_tiles(const Box& box, const DistributedPositions& all_positions, double range) {
    const bool searchable = range > 1e-15 && range < 1e9;  // squared distances must fit fp32
    if (!searchable || (!box.any_periodic() && radius_about_first(all_positions) < range)) return {};
    return fit_torus(box, all_positions, (1 + widest_skin) * range);
}

std::optional<TilePlan> plan_tiles(const PlanRequest& request) {
    if (request.range == 0 || request.torus.list_radius < (1 + widest_skin) * request.range) return std::nullopt;
    if (request.may_use_half_lists && !request.arithmetic.double_precision && suits_cluster_lists(request)) {
        if (std::optional<TilePlan> half = Planner(request, true).best()) return half;
    }
    return Planner(request, false).best();
}

}  // namespace quadrel::md

// Bytes count each array once, and operations are those of the formulas, with a multiply-add, a comparison or a root as
// one. Addresses, conversions and integers are left out, so every figure errs on the low side.

#include "md/engine/driver/work_model.hpp"

#include <cmath>
#include <optional>

#include "md/engine/collisions/paths.kernel.h"
#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/core/totals.kernel.h"
#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

namespace quadrel::md {
namespace {

constexpr double vector_bytes = sizeof(Vec3);
constexpr double word_bytes = sizeof(std::uint32_t);
constexpr double tag_bytes = sizeof(kernels::Tag);
constexpr double image_bytes = sizeof(kernels::Index3);
constexpr double distance_operations = 6;
constexpr double move_operations = 20;  ///< two kicks, a drift and the checks

Work operator+(const Work& a, const Work& b) {
    return {a.bytes + b.bytes, a.shared_bytes + b.shared_bytes, a.fp32 + b.fp32, a.fp64 + b.fp64};
}

Work operator*(double times, const Work& each) {
    return {times * each.bytes, times * each.shared_bytes, times * each.fp32, times * each.fp64};
}

Work moving(double bytes) {
    return {.bytes = bytes};
}

Work computing(double operations, bool in_double = true) {
    return in_double ? Work{.fp64 = operations} : Work{.fp32 = operations};
}

double pair_operations(const kernels::PairRules& rules) {
    constexpr double lennard_jones = 16;  // with the distance, and the sum of the force
    return lennard_jones + (rules.switched != 0 ? 16 : 0) + (rules.charged != 0 ? 8 + rules.charged : 0);
}

class WorkModel {
public:
    WorkModel(device::Profiler& profiler, const Census& census, const Occasions& occasions)
        : profiler_(profiler), census_(census), occasions_(occasions) {}

    void book_pairs() const {
        const Work lists = moving(census_.list_bytes + word_bytes * census_.halo_slots) + for_atoms(vector_bytes);
        const Work staging{.shared_bytes = census_.site_bytes * (census_.pairs + census_.halo_slots)};
        const double near_pairs = census_.pairs - census_.fringe_pairs;
        const double operations =
            near_pairs * pair_operations(census_.rules) + census_.fringe_pairs * distance_operations;
        const Work pairs = lists + staging + computing(operations, census_.pairs_in_double);
        const Work move = census_.is_molecular
                              ? for_atoms(vector_bytes)
                              : for_atoms(3 * vector_bytes + tag_bytes + sizeof(kernels::Anchor), move_operations);
        const Work sums = for_atoms(3 * vector_bytes + tag_bytes) + computing(14 * near_pairs, census_.pairs_in_double);
        for (const char* kernel : {"step_tiles", "step_bunches", "step_all_pairs"})
            book(kernel, pairs + move, occasions_.steps);
        for (const char* kernel : {"measure_tiles", "measure_bunches", "measure_all_pairs"}) book(kernel, pairs + sums);
        book("collect_reactions", for_atoms(4 * vector_bytes));

        // At the least, a search tests the pairs that it keeps.
        book("list_neighbours", lists + for_atoms(sizeof(kernels::Anchor)) + computing(4 * census_.pairs, false),
             occasions_.rebuilds);
    }

    void book_sort() const {
        constexpr double atom = 2 * vector_bytes + image_bytes + word_bytes;
        constexpr double arrival = sizeof(kernels::Arrival);
        constexpr double seat = sizeof(kernels::Seat);
        book("find_top_speed", for_atoms(vector_bytes, 5), occasions_.rebuilds);
        book("count_cells", for_atoms(2 * atom + arrival, 30), occasions_.rebuilds);
        book("sum_spans", moving(word_bytes * census_.cells), occasions_.rebuilds);
        book("start_cells", moving(3 * word_bytes * census_.cells), occasions_.rebuilds);
        book("seat_atoms", for_atoms(arrival + tag_bytes + seat), occasions_.rebuilds);
        book("order_cells", for_atoms(2 * atom + arrival + seat + vector_bytes), occasions_.rebuilds);
    }

    /// The check of the bounces and the sweeps have no model: their work is whatever collides.
    void book_collisions() const {
        constexpr double path = sizeof(kernels::Path);
        constexpr double hull = sizeof(kernels::Hull);
        constexpr double progress = sizeof(kernels::Progress);
        const Work contacts = census_.contacts * (moving(word_bytes) + computing(8, false));
        book("outline_leashes", for_atoms(vector_bytes + tag_bytes + hull), occasions_.rebuilds);
        book("list_contacts", for_atoms(vector_bytes + hull + path) + contacts, occasions_.rebuilds);
        book("book_forces", for_atoms(2 * vector_bytes + tag_bytes + word_bytes, 3), occasions_.steps);
        book("repay_excess", for_atoms(tag_bytes + word_bytes), occasions_.steps);
        book("outline_flights", for_atoms(2 * vector_bytes + tag_bytes + hull, 20), occasions_.beats);
        book("find_bounces", for_atoms(3 * vector_bytes + hull + path + progress, 15) + contacts, occasions_.beats);
        book("find_cut", moving(sizeof(kernels::Window)), occasions_.beats);
        book("follow_paths", for_atoms(4 * vector_bytes + path, 10), occasions_.beats);
        book("close_window", moving(2 * sizeof(kernels::Window)), occasions_.beats);
    }

    void book_molecules() const {
        const Work terms = moving(census_.terms * sizeof(kernels::Term)) + for_atoms(vector_bytes) +
                           census_.members * (moving(sizeof(kernels::Member) + vector_bytes) + computing(35));
        const Work clusters = census_.clusters * (moving(sizeof(kernels::Cluster)) + computing(300));
        const Work sites = census_.sites * (moving(sizeof(kernels::SiteRule) + 4 * vector_bytes) + computing(40));
        book("note_places", for_atoms(tag_bytes + word_bytes), occasions_.rebuilds);
        book("list_movers",
             for_atoms(tag_bytes + 2 * word_bytes) + moving(2 * census_.clusters * sizeof(kernels::Cluster)),
             occasions_.rebuilds);
        book("work_out_terms", terms, occasions_.steps);
        book("measure_terms", terms);
        book("sum_slots", moving(census_.members * vector_bytes) + for_atoms(vector_bytes + word_bytes),
             census_.has_tallies ? occasions_.measurements : force_sums());
        book("prepare_moves", for_atoms(vector_bytes + tag_bytes, 100), occasions_.steps);
        book("step_clusters", clusters + for_atoms(8 * vector_bytes + tag_bytes, move_operations), occasions_.steps);
        book("measure_clusters", clusters + for_atoms(7 * vector_bytes + tag_bytes, move_operations));
        book("brace_clusters", clusters + for_atoms(2 * vector_bytes));
        book("fold_totals", moving(2 * sizeof(kernels::Totals) * kernels::PART_COUNT));
        book("pass_site_forces", sites, force_sums());
        book("carry_sites", sites, occasions_.steps);
        for (const char* kernel : {"place_sites", "measure_sites"}) book(kernel, sites);
    }

    void book_mesh() const {
        const double order = census_.spline_order;
        const double real_bytes = census_.mesh_in_double ? sizeof(double) : sizeof(float);
        const Work values = moving(real_bytes * census_.mesh_points);
        const auto for_stencils = [&](double operations_at_point) {
            const double operations = operations_at_point * order * order * order + 3 * order * order;
            return for_atoms(vector_bytes + tag_bytes) + census_.atoms * computing(operations, census_.mesh_in_double);
        };
        for (const char* kernel : {"spread_charges", "spread_patches"})
            book(kernel, for_stencils(1) + values, force_sums());
        const auto transform = [&](double axes) {  // 2.5 N log2 N for all three
            return computing(axes / 3 * 2.5 * census_.mesh_points * std::log2(census_.mesh_points + 1),
                             census_.mesh_in_double);
        };
        book("transform_tallies", transform(2) + values + moving(2 * sizeof(std::uint64_t) * census_.mesh_points),
             force_sums());
        book("convolve_lines", transform(2) + 2.5 * values, force_sums());
        book("transform_back", transform(2) + 2 * values, force_sums());
        book("read_tallies", values + moving(2 * sizeof(std::uint64_t) * census_.mesh_points), force_sums());
        book("convolve", 2.5 * values + computing(census_.mesh_points, census_.mesh_in_double), force_sums());
        for (const char* kernel : {"gather_forces", "gather_patches"})
            book(kernel, for_stencils(2) + values + for_atoms(vector_bytes), force_sums());
        book("measure_waves", 1.5 * values + computing(10 * census_.mesh_points));
        book("find_influence", 0.5 * values + computing(20 * census_.mesh_points));
        for (const char* kernel : {"fourier_forward", "fourier_backward"}) profiler_.count_busy(kernel, force_sums());
    }

    void book_housekeeping() const {
        for (const char* kernel : {"settle_velocities", "scale_velocities", "stretch_positions"})
            book(kernel, for_atoms(2 * vector_bytes));
        book("sum_momentum", for_atoms(vector_bytes + tag_bytes));
        book("copy_by_id", for_atoms(2 * vector_bytes + tag_bytes));
        book("unwrap_by_id", for_atoms(2 * vector_bytes + tag_bytes + image_bytes));
        book("sum_kinetic_tensor", for_atoms(vector_bytes + sizeof(double), 9));
        book("sum_displacements", for_atoms(2 * vector_bytes + sizeof(double), 12));
    }

private:
    /// With no count, every launch is busy.
    void book(const char* kernel, const Work& work, std::optional<std::int64_t> busy = {}) const {
        profiler_.describe(kernel, work);
        if (busy) profiler_.count_busy(kernel, *busy);
    }

    [[nodiscard]] Work for_atoms(double bytes, double fp64 = 0) const {
        return census_.atoms * (moving(bytes) + computing(fp64));
    }

    [[nodiscard]] std::int64_t force_sums() const { return occasions_.steps + occasions_.measurements; }

    device::Profiler& profiler_;
    const Census& census_;
    const Occasions& occasions_;
};

}  // namespace

void book_work(device::Profiler& profiler, const Census& census, const Occasions& occasions) {
    const WorkModel model(profiler, census, occasions);
    model.book_pairs();
    model.book_sort();
    model.book_collisions();
    model.book_molecules();
    model.book_mesh();
    model.book_housekeeping();
    profiler.count_units(occasions.steps);
}

}  // namespace quadrel::md

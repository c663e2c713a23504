// A roofline model of the engine: the bytes that each kernel must move and the operations that it must do, from which
// the profiler finds the kernel's ideal time.
//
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
    WorkModel(device::Profiler& profiler, const WorkCounts& work_counts, const EventCounts& event_counts)
        : profiler_(profiler), work_counts_(work_counts), event_counts_(event_counts) {}

    void book_pairs() const {
        const Work lists =
            moving(work_counts_.list_bytes + word_bytes * work_counts_.halo_slots) + for_atoms(vector_bytes);
        const Work staging{.shared_bytes =
                               work_counts_.halo_slot_bytes * (work_counts_.pairs + work_counts_.halo_slots)};
        const double near_pairs = work_counts_.pairs - work_counts_.outer_shell_pairs;
        const double operations =
            near_pairs * pair_operations(work_counts_.rules) + work_counts_.outer_shell_pairs * distance_operations;
        const Work pairs = lists + staging + computing(operations, work_counts_.pairs_in_double);
        const Work move = work_counts_.is_molecular
                              ? for_atoms(vector_bytes)
                              : for_atoms(3 * vector_bytes + tag_bytes + sizeof(kernels::Anchor), move_operations);
        const Work sums =
            for_atoms(3 * vector_bytes + tag_bytes) + computing(14 * near_pairs, work_counts_.pairs_in_double);
        for (const char* kernel : {"step_tiles", "step_tiles_by_table", "step_i_clusters", "step_all_pairs"})
            book(kernel, pairs + move, event_counts_.steps);
        for (const char* kernel : {"measure_tiles", "measure_i_clusters", "measure_all_pairs"})
            book(kernel, pairs + sums);
        book("collect_j_forces", for_atoms(4 * vector_bytes));

        // A lower bound: the search must test at least the pairs that it keeps.
        book("list_neighbours", lists + for_atoms(sizeof(kernels::Anchor)) + computing(4 * work_counts_.pairs, false),
             event_counts_.rebuilds);
    }

    void book_sort() const {
        constexpr double atom = 2 * vector_bytes + image_bytes + word_bytes;
        constexpr double cell_slot = sizeof(kernels::CellSlot);
        constexpr double sort_entry = sizeof(kernels::SortEntry);
        book("find_top_speed", for_atoms(vector_bytes, 5), event_counts_.rebuilds);
        book("count_cells", for_atoms(2 * atom + cell_slot, 30), event_counts_.rebuilds);
        book("sum_spans", moving(word_bytes * work_counts_.cells), event_counts_.rebuilds);
        book("start_cells", moving(3 * word_bytes * work_counts_.cells), event_counts_.rebuilds);
        book("assign_cell_slots", for_atoms(cell_slot + tag_bytes + sort_entry), event_counts_.rebuilds);
        book("order_cells", for_atoms(2 * atom + cell_slot + sort_entry + vector_bytes), event_counts_.rebuilds);
    }

    /// The kernels that check the bounces and do the sweeps have no model, since their work depends on what collides.
    void book_collisions() const {
        constexpr double path = sizeof(kernels::Path);
        constexpr double hull = sizeof(kernels::Hull);
        const Work contacts = work_counts_.contacts * (moving(word_bytes) + computing(8, false));
        book("outline_skins", for_atoms(vector_bytes + tag_bytes + hull), event_counts_.rebuilds);
        book("list_contacts", for_atoms(vector_bytes + hull + sizeof(kernels::Progress)) + contacts,
             event_counts_.rebuilds);
        book("book_forces", for_atoms(2 * vector_bytes + tag_bytes + word_bytes, 3), event_counts_.steps);
        book("repay_excess", for_atoms(tag_bytes + word_bytes), event_counts_.steps);
        // With no forces, most windows are outlined by the one before.
        book("outline_flights", for_atoms(3 * vector_bytes + tag_bytes + path + hull, 20),
             work_counts_.pairs > 0 ? event_counts_.attempts : event_counts_.rebuilds);
        book("find_bounces", for_atoms(hull + word_bytes) + contacts, event_counts_.attempts);
        for (const char* kernel : {"find_cut", "close_window", "finish_window"})
            book(kernel, moving(sizeof(kernels::Window)), event_counts_.attempts);
        book("follow_paths", for_atoms(2 * vector_bytes + path, 10), event_counts_.attempts);
    }

    void book_molecules() const {
        const Work terms = moving(work_counts_.terms * sizeof(kernels::Term)) + for_atoms(vector_bytes) +
                           work_counts_.members * (moving(sizeof(kernels::Member) + vector_bytes) + computing(35));
        const Work constraint_groups =
            work_counts_.constraint_groups * (moving(sizeof(kernels::ConstraintGroup)) + computing(300));
        const Work sites = work_counts_.sites * (moving(sizeof(kernels::SiteRule) + 4 * vector_bytes) + computing(40));
        book("note_local_indices", for_atoms(tag_bytes + word_bytes), event_counts_.rebuilds);
        book("list_update_groups",
             for_atoms(tag_bytes + 2 * word_bytes) +
                 moving(2 * work_counts_.constraint_groups * sizeof(kernels::ConstraintGroup)),
             event_counts_.rebuilds);
        book("work_out_terms", terms, event_counts_.steps);
        book("work_out_terms_in_windows", terms, event_counts_.steps);
        book("measure_terms", terms);
        book("sum_slots", moving(work_counts_.members * vector_bytes) + for_atoms(vector_bytes + word_bytes),
             work_counts_.has_fixed_point_forces ? event_counts_.measurements : force_sums());
        book("step_update_groups", constraint_groups + for_atoms(8 * vector_bytes + tag_bytes, move_operations),
             event_counts_.steps);
        book("measure_update_groups", constraint_groups + for_atoms(7 * vector_bytes + tag_bytes, move_operations));
        book("unscale_constraint_groups", constraint_groups + for_atoms(2 * vector_bytes));
        book("find_external_forces", for_atoms(2 * vector_bytes + tag_bytes + image_bytes, 10), event_counts_.steps);
        book("add_term_forces", for_atoms(3 * vector_bytes, 3), force_sums());
        book("pass_site_forces", sites, force_sums());
        book("carry_sites", sites, event_counts_.steps);
        for (const char* kernel : {"place_sites", "measure_sites"}) book(kernel, sites);
    }

    void book_mesh() const {
        const double order = work_counts_.spline_order;
        const double real_bytes = work_counts_.mesh_in_double ? sizeof(double) : sizeof(float);
        const Work values = moving(real_bytes * work_counts_.mesh_points);
        const auto for_stencils = [&](double operations_at_point) {
            const double operations = operations_at_point * order * order * order + 3 * order * order;
            return for_atoms(vector_bytes + tag_bytes) +
                   work_counts_.atoms * computing(operations, work_counts_.mesh_in_double);
        };
        for (const char* kernel : {"spread_charges", "spread_patches"})
            book(kernel, for_stencils(1) + values, force_sums());
        const auto transform = [&](double axes) {  // a real FFT over all three axes takes 2.5 N log2 N operations
            return computing(axes / 3 * 2.5 * work_counts_.mesh_points * std::log2(work_counts_.mesh_points + 1),
                             work_counts_.mesh_in_double);
        };
        book("transform_charge_sums",
             transform(2) + values + moving(2 * sizeof(std::uint64_t) * work_counts_.mesh_points), force_sums());
        book("convolve_lines", transform(2) + 2.5 * values, force_sums());
        book("transform_back", transform(2) + 2 * values, force_sums());
        book("read_charge_sums", values + moving(2 * sizeof(std::uint64_t) * work_counts_.mesh_points), force_sums());
        book("convolve", 2.5 * values + computing(work_counts_.mesh_points, work_counts_.mesh_in_double), force_sums());
        for (const char* kernel : {"gather_forces", "gather_patches"})
            book(kernel, for_stencils(2) + values + for_atoms(vector_bytes), force_sums());
        book("measure_waves", 1.5 * values + computing(10 * work_counts_.mesh_points));
        book("find_influence", 0.5 * values + computing(20 * work_counts_.mesh_points));
        for (const char* kernel : {"fourier_forward", "fourier_backward"}) profiler_.count_busy(kernel, force_sums());
    }

    void book_housekeeping() const {
        for (const char* kernel : {"finish_half_kick", "scale_velocities", "scale_positions"})
            book(kernel, for_atoms(2 * vector_bytes));
        book("sum_momentum", for_atoms(vector_bytes + tag_bytes));
        for (const char* kernel : {"copy_by_id", "copy_on_step_velocities"})
            book(kernel, for_atoms(2 * vector_bytes + tag_bytes));
        book("unwrap_by_id", for_atoms(2 * vector_bytes + tag_bytes + image_bytes));
        book("sum_kinetic_tensor", for_atoms(vector_bytes + sizeof(double), 9));
        book("sum_displacements", for_atoms(2 * vector_bytes + sizeof(double), 12));
    }

    void book_updaters() const {
        book("sum_motion", for_atoms(vector_bytes + tag_bytes, 8), event_counts_.velocity_updates);
        book("update_velocities", for_atoms(2 * vector_bytes + tag_bytes, 3), event_counts_.velocity_updates);
        for (const char* kernel : {"add_up_partial_sums", "try_volume_move", "take_sample"})
            book(kernel, moving(sizeof(kernels::Totals)));
        for (const char* kernel : {"ask_for_steps", "ask_for_measurement", "even_out_clock"})
            book(kernel, moving(sizeof(kernels::StepControl)));
        for (const char* kernel : {"renew_box", "find_shifts"}) book(kernel, moving(sizeof(kernels::SystemParams)));
    }

    void book_minimizer() const {
        book("combine_vectors", for_atoms(3 * vector_bytes, 6));
        book("sum_products", for_atoms(2 * vector_bytes, 3));
        book("find_longest", for_atoms(vector_bytes, 4));
        book("drop_fixed_parts", for_atoms(2 * vector_bytes));
        book("put_at_rest", for_atoms(3 * vector_bytes + tag_bytes + image_bytes));
        for (const char* kernel : {"project_onto_constraints", "shake_onto_constraints"}) {
            book(kernel, work_counts_.constraint_groups *
                             (moving(sizeof(kernels::ConstraintGroup) + 6 * vector_bytes) + computing(100)));
        }
    }

private:
    /// Records the `work` of one launch of a kernel, and that `busy` more of its launches had work to do. With no
    /// `busy`, every launch counts as having work.
    void book(const char* kernel, const Work& work, std::optional<std::int64_t> busy = {}) const {
        profiler_.describe(kernel, work);
        if (busy) profiler_.count_busy(kernel, *busy);
    }

    [[nodiscard]] Work for_atoms(double bytes, double fp64 = 0) const {
        return work_counts_.atoms * (moving(bytes) + computing(fp64));
    }

    [[nodiscard]] std::int64_t force_sums() const { return event_counts_.steps + event_counts_.measurements; }

    device::Profiler& profiler_;
    const WorkCounts& work_counts_;
    const EventCounts& event_counts_;
};

}  // namespace

void book_work(device::Profiler& profiler, const WorkCounts& work_counts, const EventCounts& event_counts) {
    const WorkModel model(profiler, work_counts, event_counts);
    model.book_pairs();
    model.book_sort();
    model.book_collisions();
    model.book_molecules();
    model.book_mesh();
    model.book_housekeeping();
    model.book_updaters();
    model.book_minimizer();
    profiler.count_units(event_counts.steps);
}

}  // namespace quadrel::md

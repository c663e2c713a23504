#include "md/engine/forces/pair/list_forces.hpp"

#include <cmath>
#include <limits>

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/forces/pair/atom_list_table_step.hpp"
#include "md/engine/forces/pair/cpu_list_forces.hpp"

namespace quadrel::kernels {

// These kernels run only on a GPU, and have no C++ definition. They are declared so that the arguments of a launch can
// be checked, and must match cluster_list_forces.gpu.h and shared_force_buffer.gpu.h.
void step_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                     FIXED_POINT_PARAMETERS, uint parity);
void measure_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                        FIXED_POINT_PARAMETERS, int pass, uint* has_more, Sums* sums_by_tile);
void collect_j_forces(ATOM_PARAMETERS, FIXED_POINT_PARAMETERS);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

class ListForces final : public PairMethod {
public:
    ListForces(const NeighbourLists& lists, const ForceField& force_field, const PairArithmetic& arithmetic,
               const FixedPointForceBuffer& fixed_point)
        : lists_(lists),
          atoms_(lists.atoms()),
          plan_(lists.plan()),
          rules_(arithmetic.rules),
          slot_bytes_(plan_.slot_bytes(arithmetic)),
          program_(atoms_.device().compile(list_forces_source(plan_, arithmetic))),
          table_(atoms_.device().upload(arithmetic.table)),
          table_step_(TableStep::if_suited(lists, force_field)),
          sums_(atoms_.device().allocate<kernels::Sums>(kernels::tile_count(plan_.grid))),
          fixed_point_(fixed_point),
          has_more_(atoms_.device().upload(std::vector{0U})) {}

    [[nodiscard]] device::Launch step(std::uint32_t parity, AtomsCovered covered) const override {
        const std::size_t local_bytes = plan_.halo_buffer_bytes(slot_bytes_);
        if (plan_.has_cluster_lists) {
            return bind(QUADREL_GPU_KERNEL(step_i_clusters), covered, local_bytes, fixed_point_.sums, fixed_point_.unit,
                        parity);
        }
        device::Launch launch = table_step_ ? table_step_->launch(parity, covered)
                                            : bind(QUADREL_KERNEL(step_tiles), covered, local_bytes, parity);
        launch.shape.starts_early = !plan_.molecular;  // saves 2% of the lj64k benchmark's time on an H200
        return launch;
    }

    [[nodiscard]] device::Launch measure(const DeviceTotals& totals) const override {
        device::Launch pairs = plan_.has_cluster_lists ? measure_i_clusters(0)
                                                       : bind(QUADREL_KERNEL(measure_tiles), AtomsCovered::all,
                                                              plan_.measuring_bytes(slot_bytes_), sums_);
        return device::in_sequence(
            {std::move(pairs), totals.add_up(sums_, plan_.grid.end_tile, offsetof(kernels::Totals, pairs))});
    }

    [[nodiscard]] bool acts_on_ghosts() const override { return lists_.act_on_ghosts(); }
    [[nodiscard]] device::Launch collect_forces() const override { return collect_j_forces(0); }

    /// With half lists, a j-force may be too large for the fixed-point sums. Further passes over the pairs then add
    /// such forces, each in a unit 2^COARSER_BITS times larger.
    void add_large_forces() const override {
        for (int pass = 1; plan_.has_half_lists && has_more_.read().front() != 0; ++pass) {
            has_more_.write(std::array{0U});
            // If every finite float has fitted at the last unit, the j-forces that remain are not finite, and no pass
            // can add them.
            if (std::ldexp(unit_in(pass - 1), kernels::MOST_FIXED_POINT_BITS) > std::numeric_limits<float>::max())
                return;
            atoms_.device().run(measure_i_clusters(pass));
        }
    }

    void count_in(WorkCounts& work_counts) const override {
        work_counts.rules = rules_;
        work_counts.pairs_in_double = plan_.grid.double_precision != 0;
        work_counts.halo_slot_bytes = static_cast<double>(slot_bytes_);
        lists_.count_in(work_counts);
    }

private:
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, AtomsCovered covered, std::size_t local_bytes,
                                      const Arguments&... rest) const {
        return lists_.bind(*program_, kernel, covered, plan_.group_size, local_bytes, rules_, table_, rest...);
    }

    /// The unit of the fixed-point sums in a pass of a measurement with cluster lists.
    [[nodiscard]] double unit_in(int pass) const { return std::ldexp(fixed_point_.unit, pass * kernels::COARSER_BITS); }

    [[nodiscard]] device::Launch measure_i_clusters(int pass) const {
        device::Launch walk =
            bind(QUADREL_GPU_KERNEL(measure_i_clusters), AtomsCovered::all, plan_.measuring_bytes(slot_bytes_),
                 fixed_point_.sums, unit_in(pass), pass, has_more_, sums_);
        return device::in_sequence({std::move(walk), collect_j_forces(pass)});
    }

    [[nodiscard]] device::Launch collect_j_forces(int pass) const {
        if (!plan_.has_half_lists) return {};
        return atoms_.bind(*program_, QUADREL_GPU_KERNEL(collect_j_forces),
                           atoms_.device().shape_for_items(atoms_.size()), fixed_point_.sums, unit_in(pass));
    }

    const NeighbourLists& lists_;
    const DeviceAtoms& atoms_;
    const TilePlan& plan_;  ///< that of `lists_`, whose capacities may grow
    kernels::PairRules rules_;
    std::size_t slot_bytes_;
    std::shared_ptr<device::Program> program_;

    device::Buffer<std::byte> table_;  ///< LennardJonesTerms, in the precision of the pair arithmetic
    std::optional<TableStep> table_step_;
    device::Buffer<kernels::Sums> sums_;  ///< for each tile
    const FixedPointForceBuffer& fixed_point_;
    device::Buffer<std::uint32_t> has_more_;  ///< a flag: the measurement needs another pass with a coarser unit
};

}  // namespace

device::Source list_forces_source(const TilePlan& plan, const PairArithmetic& arithmetic) {
    std::map<std::string, int> defines = list_defines(plan);
    defines.merge(arithmetic.defines());
    defines["ONE_CUTOFF"] = plan.has_cluster_lists && arithmetic.has_one_cutoff ? 1 : 0;
    return engine_source(plan.has_cluster_lists ? "md/engine/forces/pair/cluster_list_forces.gpu.h"
                                                : "md/engine/forces/pair/atom_list_forces.gpu.h",
                         defines);
}

std::unique_ptr<PairMethod> make_list_forces(const NeighbourLists& lists, const ForceField& force_field,
                                             const PairArithmetic& arithmetic,
                                             const FixedPointForceBuffer& fixed_point) {
    return std::make_unique<ListForces>(lists, force_field, arithmetic, fixed_point);
}

}  // namespace quadrel::md

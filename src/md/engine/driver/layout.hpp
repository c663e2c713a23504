#pragma once

#include <memory>
#include <optional>

#include "md/engine/core/tuning.hpp"
#include "md/engine/driver/engine_parts.hpp"
#include "md/engine/forces/pair/pair_method.hpp"

namespace quadrel::md {

/// The parts of a device engine that last as long as a plan: the cells, the lists and the pair method. It makes the
/// plans, enlarges buffers after an overflow, and refuses a system that does not fit the device's memory.
///
/// The caller must drop all launches before `plan_afresh`, `plan_again` and `reserve`. They hold on to the old
/// buffers, and would go on using them.
class Layout {
public:
    /// There is no plan yet. `memory_budget` is in bytes.
    Layout(EngineParts& parts, const System& system, const Tuning& tuning, double memory_budget);

    /// Makes a plan for these positions, and puts the atoms on the device with their velocities as stored. The plan
    /// allows for at least `least_density`: that of the densest tile halo if one has outgrown an earlier plan.
    void plan_afresh(const State& stored, double least_density = 0);

    /// Makes the plan of a snapshot's engine again. Returns false if that plan does not serve here, as on a device with
    /// less local memory.
    [[nodiscard]] bool plan_again(const ExactRestartState& exact_restart);

    /// Fills in the plan's part of a snapshot.
    void save(ExactRestartState& exact_restart) const;

    /// If the overflow that the clock reports calls for a new plan, the `least_density` for it. The choice does not
    /// depend on how large the buffers are, so their sizes never change a trajectory.
    [[nodiscard]] std::optional<double> outgrown_at();

    /// Answers any other overflow, with larger buffers.
    void reserve();

    /// A whole rebuild on several ranks. It sends each atom to its owner and to the ranks that need a ghost of it, runs
    /// `rebuild`, and reads the clock.
    void migrate_and_rebuild();

    /// The launches of a rebuild: the sort into cells, and then all that depends on the atoms' new order. They do
    /// nothing while the lists are valid.
    [[nodiscard]] device::Launch rebuild() const;

    /// The launches that follow any change of the box.
    [[nodiscard]] device::Launch follow_box() const;

    [[nodiscard]] bool has_cells() const { return cells_ != nullptr; }
    [[nodiscard]] const PairMethod& pairs() const { return *pairs_; }
    [[nodiscard]] std::int64_t plans_made() const { return plans_made_; }

    void count_in(WorkCounts& work_counts) const;

private:
    /// Whether the atoms must be sorted into cells even if the pair forces use no tiles.
    [[nodiscard]] bool needs_cells() const { return cell_request_ || parts_.domain; }

    /// Whether the sort may use the neighbour lists' memory as scratch, since the lists are stale by then. Not on
    /// several ranks: the decomposition still reads the sort's output after the lists are rebuilt.
    [[nodiscard]] bool lends_lists(bool has_tiles) const { return has_tiles && !parts_.domain; }

    /// The distance that the neighbour lists must cover, without the skin. Zero if there are no pair forces.
    [[nodiscard]] double list_range() const;

    [[nodiscard]] std::optional<TilePlan> plan_tiles_on(const Torus& torus) const;

    /// Replaces the cells and the pair method with those of `plan`. With no plan there are no neighbour lists, and any
    /// pair forces are summed over all pairs.
    void adopt(const GridParameters& grid_parameters, const std::optional<TilePlan>& plan, Vec3 scale_since_plan);

    /// Throws InputError unless all fits, with the room that `wanted` asks of the modules.
    void check_memory(const kernels::Grid& grid, const std::optional<TilePlan>& plan,
                      const kernels::StepControl& wanted) const;

    EngineParts& parts_;
    device::Traits traits_;  ///< of the devices of all ranks as one, so that all make the same plan
    Tuning tuning_;
    double memory_budget_;
    ForceField force_field_;
    double fixed_point_unit_;  ///< zero if half lists are ruled out
    std::optional<CellRequest> cell_request_;
    Exclusions exclusions_;

    GridParameters grid_parameters_;
    std::int64_t plans_made_ = 0;
    std::unique_ptr<Cells> cells_;
    std::unique_ptr<NeighbourLists> lists_;  ///< null if the plan has no tiles
    FixedPointForceBuffer fixed_point_;
    std::unique_ptr<PairMethod> pairs_;
};

}  // namespace quadrel::md

#include "md/engine/driver/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/memory.hpp"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/forces/pair/all_pairs.hpp"
#include "md/engine/forces/pair/list_forces.hpp"
#include "md/engine/forces/pair/staged/forces.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

Layout::Layout(EngineParts& parts, const System& system, const Tuning& tuning, double memory_budget)
    : parts_(parts),
      traits_(common_traits(parts.communicator, parts.device.traits())),
      tuning_(tuning),
      memory_budget_(memory_budget),
      force_field_(system.force_field),
      fixed_point_unit_(fixed_point_unit_for(system)),
      exclusions_(parts.device, system),
      fixed_point_(parts.device, 0, 0) {
    for (const auto& module : parts.modules) {
        if (!cell_request_) cell_request_ = module->cell_request();
    }
    if (force_field_.plugin_range > 0) tuning_.has_cluster_lists = false;  // a PairLoop cannot walk those
}

double Layout::list_range() const {
    return force_field_.range() > 0 ? std::max(force_field_.range(), cell_request_.value_or(CellRequest{}).range) : 0;
}

std::optional<TilePlan> Layout::plan_tiles_on(const Torus& torus) const {
    return plan_tiles({traits_, tuning_, parts_.arithmetic, torus, list_range(), parts_.atoms.id_count(),
                       !parts_.is_fused, force_field_.coulomb.method == CoulombMethod::pme, fixed_point_unit_ > 0,
                       parts_.communicator.size()});
}

void Layout::plan_afresh(const State& stored, double least_density) {
    const Box& box = parts_.box.box();
    const DistributedPositions positions{stored.positions, parts_.atoms.id_count(), parts_.communicator};
    GridParameters grid_parameters{box.vectors, torus_for_tiles(box, positions, list_range()), {}};
    grid_parameters.for_tiles.density = std::max(grid_parameters.for_tiles.density, least_density);
    const std::optional<TilePlan> plan = plan_tiles_on(grid_parameters.for_tiles);
    if (!plan) grid_parameters.for_tiles = {};
    if (!plan && needs_cells())
        grid_parameters.for_cells = torus_for_cells(box, positions, cell_request_.value_or(CellRequest{}));
    adopt(grid_parameters, plan, {1, 1, 1});
    parts_.atoms.load(stored);
    parts_.control.is_wrapped = 0;
}

bool Layout::plan_again(const ExactRestartState& exact_restart) {
    const GridParameters& grid_parameters = exact_restart.grid_parameters;
    const std::optional<TilePlan> plan = plan_tiles_on(grid_parameters.for_tiles);
    if (!plan && grid_parameters.for_tiles.list_radius > 0) return false;
    if (!plan && needs_cells() != (grid_parameters.for_cells.list_radius > 0)) return false;
    adopt(grid_parameters, plan, exact_restart.scale_since_plan);
    if (parts_.domain) parts_.domain->restore(exact_restart.decomposition);
    return parts_.box.half_skin() >= exact_restart.half_skin;
}

void Layout::save(ExactRestartState& exact_restart) const {
    exact_restart.grid_parameters = grid_parameters_;
    if (parts_.domain) exact_restart.decomposition = parts_.domain->decomposition();
    exact_restart.scale_since_plan = parts_.box.scale_since_plan();
    exact_restart.half_skin = parts_.box.half_skin();
}

void Layout::adopt(const GridParameters& grid_parameters, const std::optional<TilePlan>& plan, Vec3 scale_since_plan) {
    pairs_.reset();
    lists_.reset();
    cells_.reset();
    for (const auto& module : parts_.modules) module->release();
    grid_parameters_ = grid_parameters;
    ++plans_made_;

    std::optional<CellPlan> cell_plan = plan;
    if (!plan && needs_cells())
        cell_plan =
            plan_cells(grid_parameters.for_cells, cell_request_.value_or(CellRequest{}), parts_.domain != nullptr);
    if (cell_plan) {
        check_memory(cell_plan->grid, plan, {});
        cells_ = std::make_unique<Cells>(parts_.atoms, *cell_plan);
        if (!lends_lists(plan.has_value())) cells_->reserve();
    }
    fixed_point_ = {parts_.device, plan && plan->has_half_lists ? parts_.atoms.capacity() : 0, fixed_point_unit_};
    if (plan) {
        const bool has_charges = parts_.arithmetic.rules.charged != 0;
        lists_ = std::make_unique<NeighbourLists>(parts_.atoms, *cells_, exclusions_, *plan, has_charges);
    }
    const bool has_pair_forces = force_field_.own_range() > 0;  // the lists may be only for a plugin
    if (plan && has_pair_forces) {
        pairs_ = make_list_forces(*lists_, force_field_, parts_.arithmetic, fixed_point_);
    } else if (!cells_ && !parts_.box.box().any_periodic() && has_pair_forces) {
        pairs_ = make_staged_forces(parts_.atoms, exclusions_, force_field_, parts_.arithmetic);
    } else {
        pairs_ = make_all_pairs(parts_.atoms, exclusions_, force_field_);
    }
    if (parts_.domain) parts_.domain->adopt(*cells_, !plan && force_field_.range() > 0);

    const ModulePlan for_modules{{grid_parameters.box, parts_.box.box().periodic},
                                 cells_.get(),
                                 {parts_.atoms, exclusions_, lists_.get(), parts_.domain.get()},
                                 *pairs_,
                                 fixed_point_};
    for (const auto& module : parts_.modules) module->adopt(for_modules);
    const bool has_verlet_lists = plan || (cell_request_ && cell_request_->skin);
    parts_.box.adopt(cell_plan, has_verlet_lists, scale_since_plan);
    parts_.device.run(follow_box());
}

std::optional<double> Layout::outgrown_at() {
    const kernels::StepControl& control = parts_.control;
    if (lists_ != nullptr && control.halo_wanted > lists_->plan().halo_limit)
        return control.halo_wanted / lists_->plan().halo_volume;
    const auto has_outgrown = [&](const auto& module) { return module->has_outgrown_plan(control); };
    if (control.plan_wanted != 0 || std::ranges::any_of(parts_.modules, has_outgrown)) return 0;
    return {};
}

void Layout::reserve() {
    kernels::StepControl& control = parts_.control;
    control.is_wrapped = 1;
    if (control.ghosts_wanted != 0) parts_.domain->widen();
    std::optional<TilePlan> plan = lists_ != nullptr ? std::optional(lists_->plan()) : std::nullopt;
    if (plan) plan->reserve(control.halo_wanted, control.chunks_wanted);
    check_memory(cells_->grid(), plan, control);
    if (plan) lists_->grow(*plan);
    for (const auto& module : parts_.modules) module->reserve(control);
}

void Layout::check_memory(const kernels::Grid& grid, const std::optional<TilePlan>& plan,
                          const kernels::StepControl& wanted) const {
    // Beside the engine's arrays, allow for a frame on its way to the host. On the CPU, the caller's copies of the
    // system and the state take from the same memory too.
    const std::size_t beside = sizeof(Vec3) * (parts_.device.traits().is_host ? 6 : 1);
    const std::size_t atoms = parts_.atoms.size();
    double needed = static_cast<double>((DeviceAtoms::bytes_per_atom + beside) * atoms) + Cells::bytes_for(grid, atoms);
    needed += parts_.atoms.fields().bytes();
    if (plan) needed += NeighbourLists::bytes_for(*plan, atoms, parts_.communicator.size());
    if (!lends_lists(plan.has_value())) needed += static_cast<double>(SortScratch::bytes_per_atom * atoms);
    for (const auto& module : parts_.modules) needed += module->bytes_for(parts_.box.box(), wanted);
    if (needed <= memory_budget_) return;
    throw InputError(fmt::format(
        "the system is too large for {}: {} atoms and their neighbour lists need {} of memory, and it has {}",
        parts_.device.name(), atoms, describe_bytes(needed), describe_bytes(memory_budget_)));
}

void Layout::migrate_and_rebuild() {
    Domain& domain = *parts_.domain;
    DeviceAtoms& atoms = parts_.atoms;
    kernels::StepControl& control = parts_.control;

    // A rebuild that repeats an earlier one must keep that one's anchors and decomposition. With collisions the anchors
    // do not lead, since the ghosts must take in all that lies within the list radius of an atom's present position.
    const bool is_new = control.is_wrapped == 0;
    if (is_new && !parts_.drifts_apart) {
        parts_.device.run(cells_->find_top_speed());
        parts_.read_control();
    }
    cells_->reserve();
    domain.find_owners(is_new);
    domain.migrate();
    control.lead_time = atoms.control().read().front().lead_time;
    control.is_wrapped = 1;
    parts_.write_control();

    cells_->reserve();
    if (const auto residents = parts_.is_fused ? std::nullopt : domain.renew_residents()) {
        for (const auto& module : parts_.modules) module->take_residents(*residents);
    }
    if (lists_ != nullptr) lists_->take_tiles(domain.own_tiles());
    if (fixed_point_.unit != 0 && fixed_point_.sums.size() < 3 * atoms.capacity())
        fixed_point_ = {parts_.device, atoms.capacity(), fixed_point_unit_};
    parts_.device.run_with_host_callbacks(rebuild());

    // A module that finds its own neighbours in the cells may need any ghost.
    domain.link_ghosts(cell_request_ ? nullptr : lists_.get());
    parts_.read_control();
    if (!kernels::has_overflowed(&control)) domain.count_work(lists_.get());
}

device::Launch Layout::rebuild() const {
    if (!cells_) return {};
    std::vector<device::Launch> launches =
        cells_->sort(lends_lists(lists_ != nullptr) ? lists_->sort_scratch() : cells_->own_scratch());
    std::vector<std::vector<device::Launch>> branches;
    for (const auto& module : parts_.modules) branches.push_back({module->after_sort()});
    if (lists_ != nullptr) branches.push_back({lists_->search()});
    if (parts_.domain) {  // host callbacks run one at a time, so the branches cannot be concurrent
        for (auto& branch : branches) launches.push_back(std::move(branch.front()));
    } else {
        launches.push_back(parts_.device.concurrently(std::move(branches)));
    }
    return device::in_sequence(std::move(launches));
}

device::Launch Layout::follow_box() const {
    std::vector<device::Launch> launches;
    if (cells_) launches.push_back(cells_->follow_box());
    for (const auto& module : parts_.modules) launches.push_back(module->follow_box());
    return device::in_sequence(std::move(launches));
}

void Layout::count_in(WorkCounts& work_counts) const {
    pairs_->count_in(work_counts);
    if (cells_) work_counts.cells = static_cast<double>(cells_->starts().size());
}

}  // namespace quadrel::md

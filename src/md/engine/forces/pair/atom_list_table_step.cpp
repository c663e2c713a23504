#include "md/engine/forces/pair/atom_list_table_step.hpp"

#include <algorithm>
#include <bit>

namespace quadrel::kernels {

// This kernel runs only on a GPU. It is declared so that the arguments of its launch can be checked.
void step_tiles_by_table(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, const ForceCurve* curves, uint type_count,
                         const ForcePiece* rows, uint row_count, int low_bits, uint parity);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

/// The size of a slot whose payload is at most an atom's type.
std::size_t typed_slot_bytes() {
    return halo_slot_bytes(1, false);
}

/// The rows that all copies of a table may have together. The halo counts with its limit and not its present capacity,
/// since the choice between table and splines must not depend on how far a buffer has grown.
std::size_t room_for_rows(const TilePlan& plan, const device::Traits& traits) {
    // 1,024 threads fill a compute unit's registers. Their tables then take 96 KiB, and leave room for their halos.
    constexpr std::size_t rows_for_each_thread = 6;
    const std::size_t halo_bytes = (plan.staged ? plan.halo_limit : 1) * typed_slot_bytes();
    return std::min(rows_for_each_thread * plan.group_size,
                    (traits.local_bytes - halo_bytes) / sizeof(kernels::ForcePiece));
}

}  // namespace

device::Source table_step_source(const TilePlan& plan, std::size_t type_count, std::size_t copies) {
    std::map<std::string, int> defines = list_defines(plan);
    defines.insert({{"TYPED", type_count > 1}, {"TABLE_COPIES", copies}});
    return engine_source("md/engine/forces/pair/atom_list_table_step.gpu.h", defines);
}

std::optional<TableStep> TableStep::if_suited(const NeighbourLists& lists, const ForceField& force_field) {
    const TilePlan& plan = lists.plan();
    const device::Traits& traits = lists.atoms().device().traits();
    if (traits.is_host || plan.has_cluster_lists || plan.grid.double_precision != 0) return {};
    if (force_field.coulomb.method != CoulombMethod::none ||
        std::ranges::any_of(force_field.pairs, &LennardJones::acts))
        return {};
    const std::size_t room = room_for_rows(plan, traits);
    const std::optional<ForceTable> table = fit_force_table(force_field, room);
    if (!table) return {};

    // Eight copies leave no bank conflict. On an H100, a step of lj-formula takes 19.1 us with them, and 21.3 with two.
    constexpr std::size_t most_copies = 8;
    return TableStep(lists, force_field.type_count(), *table,
                     std::min(most_copies, std::bit_floor(room / table->rows.size())));
}

TableStep::TableStep(const NeighbourLists& lists, std::uint32_t type_count, const ForceTable& table, std::size_t copies)
    : lists_(lists),
      type_count_(type_count),
      low_bits_(table.low_bits),
      copies_(copies),
      program_(lists.atoms().device().compile(table_step_source(lists.plan(), type_count, copies))),
      curves_(lists.atoms().device().upload(table.curves)),
      rows_(lists.atoms().device().upload(table.rows)) {}

device::Launch TableStep::launch(std::uint32_t parity, AtomsCovered covered) const {
    const TilePlan& plan = lists_.plan();
    const std::size_t table_bytes = copies_ * rows_.size() * sizeof(kernels::ForcePiece);
    return lists_.bind(*program_, QUADREL_GPU_KERNEL(step_tiles_by_table), covered, plan.group_size,
                       table_bytes + plan.halo_buffer_bytes(typed_slot_bytes()), curves_, type_count_, rows_,
                       static_cast<std::uint32_t>(rows_.size()), low_bits_, parity);
}

}  // namespace quadrel::md

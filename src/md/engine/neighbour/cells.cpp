#include "md/engine/neighbour/cells.hpp"

#include "base/assertion.hpp"

namespace quadrel::md {
namespace {

std::size_t cell_count(const kernels::Grid& grid) {
    return std::size_t{kernels::tile_count(grid)} * kernels::cells_in_tile(grid);
}

}  // namespace

device::Source sort_source() {
    return engine_source("md/engine/neighbour/sort_program.gpu.h", {{"DOUBLE_PRECISION", 1}});
}

double Cells::bytes_for(const kernels::Grid& grid, std::size_t atoms) {
    return static_cast<double>(sizeof(std::uint32_t) * (atoms + 2 * (cell_count(grid) + 1)));
}

Cells::Cells(const DeviceAtoms& atoms, const CellPlan& plan)
    : atoms_(atoms),
      grid_(plan.grid),
      half_skin_(plan.half_skin),
      program_(atoms.device().compile(sort_source())),
      by_cell_(atoms, cell_count(grid_)),
      shifts_(atoms.device().allocate<Vec3>(kernels::SHIFT_COUNT)),
      spare_atom_classes_(atoms.device().allocate<std::uint32_t>(atoms.capacity())) {}

void Cells::reserve() {
    [&](auto&... buffers) { (atoms_.device().grow(buffers, atoms_.capacity()), ...); }(
        spare_atom_classes_, own_scratch_.cell_slots, own_scratch_.sort_entries, own_scratch_.spare_images);
}

device::Launch Cells::follow_box() const {
    return program_->bind(QUADREL_KERNEL(find_shifts), {1, kernels::SHIFT_COUNT}, atoms_.system_params(), shifts_);
}

device::Launch Cells::find_top_speed() const {
    return atoms_.bind(*program_, QUADREL_KERNEL(find_top_speed), atoms_.device().shape_for_items(atoms_.size()));
}

device::Launch Cells::count(const SortScratch& scratch) const {
    QUADREL_ASSERT(scratch.cell_slots.size() >= atoms_.size() && scratch.spare_images.size() >= atoms_.size());
    return atoms_.bind(*program_, QUADREL_KERNEL(count_cells), atoms_.device().shape_for_items(atoms_.size()), grid_,
                       half_skin_, counts(), scratch.cell_slots, spare_atom_classes_, scratch.spare_images);
}

std::vector<device::Launch> Cells::sort(const SortScratch& scratch) const {
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    device::Program& program = *program_;
    std::vector launches{find_top_speed(), count(scratch)};
    std::ranges::move(by_cell_.launches(), std::back_inserter(launches));
    launches.push_back(atoms_.bind(program, QUADREL_KERNEL(assign_cell_slots), by_atom, starts(), scratch.cell_slots,
                                   scratch.sort_entries));
    launches.push_back(atoms_.bind(program, QUADREL_KERNEL(order_cells), by_atom, starts(), scratch.cell_slots,
                                   scratch.sort_entries, spare_atom_classes_, scratch.spare_images, atoms_.anchors()));
    for (const AtomField* field : atoms_.fields().carried()) {
        if (!field->is_sorted()) continue;
        const device::Buffer<std::uint64_t>& spare = atoms_.fields().spare();
        constexpr std::uint32_t most_lanes = 8;  // 64 bytes
        const std::uint32_t lanes = atoms_.device().traits().is_gpu ? std::min(field->width, most_lanes) : 1;
        launches.push_back(
            atoms_.bind(program, QUADREL_KERNEL(set_field_aside), by_atom, field->words, field->width, lanes, spare));
        launches.push_back(atoms_.bind(program, QUADREL_KERNEL(order_field), by_atom, starts(), scratch.cell_slots,
                                       scratch.sort_entries, field->words, field->width, lanes, spare));
    }
    for (device::Launch& launch : launches) launch.shape.starts_early = true;
    return launches;
}

}  // namespace quadrel::md

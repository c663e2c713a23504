#include "md/engine/neighbour/cells.hpp"

#include "base/assertion.hpp"
#include "md/engine/neighbour/cpu_kernels.hpp"

namespace quadrel::md {
namespace {

/// The number of cells plus one, so that the prefix sum ends with the number of atoms.
std::size_t cells_to_scan(const kernels::Grid& grid) {
    return std::size_t{kernels::tile_count(grid)} * kernels::cells_in_tile(grid) + 1;
}

}  // namespace

device::Source sort_source() {
    return engine_source("md/engine/neighbour/sort_program.gpu.h", {{"DOUBLE_PRECISION", 1}});
}

double Cells::bytes_for(const kernels::Grid& grid, std::size_t atoms) {
    return static_cast<double>(sizeof(std::uint32_t) * (atoms + 2 * cells_to_scan(grid)));
}

Cells::Cells(const DeviceAtoms& atoms, const CellPlan& plan)
    : atoms_(atoms), grid_(plan.grid), half_skin_(plan.half_skin), program_(atoms.device().compile(sort_source())) {
    device::Device& device = atoms.device();
    const std::size_t cells = cells_to_scan(grid_);
    constexpr std::size_t scan_group = 256;
    scan_shape_ = {(cells - 1) / (scan_group * kernels::CELLS_IN_SHARE) + 1, scan_group,
                   scan_group * sizeof(std::uint32_t)};

    counts_ = device.upload(std::vector<std::uint32_t>(cells));
    starts_ = device.allocate<std::uint32_t>(cells);
    span_sums_ = device.allocate<std::uint32_t>(std::max(scan_shape_.groups, device.traits().compute_units));
    shifts_ = device.allocate<Vec3>(kernels::SHIFT_COUNT);
    spare_atom_classes_ = device.allocate<std::uint32_t>(atoms.capacity());
}

void Cells::reserve() {
    [&](auto&... buffers) { (atoms_.device().grow(buffers, atoms_.capacity()), ...); }(
        spare_atom_classes_, own_scratch_.cell_slots, own_scratch_.sort_entries, own_scratch_.spare_images);
}

device::Launch Cells::follow_box() const {
    return program_->bind(QUADREL_KERNEL(find_shifts), {1, kernels::SHIFT_COUNT}, atoms_.system_params(), shifts_);
}

device::Launch Cells::count(const SortScratch& scratch) const {
    QUADREL_ASSERT(scratch.cell_slots.size() >= atoms_.size() && scratch.spare_images.size() >= atoms_.size());
    return atoms_.bind(*program_, QUADREL_KERNEL(count_cells), atoms_.device().shape_for_items(atoms_.size()), grid_,
                       half_skin_, counts_, scratch.cell_slots, spare_atom_classes_, scratch.spare_images);
}

std::vector<device::Launch> Cells::sort(const SortScratch& scratch) const {
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    const auto cells = static_cast<std::uint32_t>(counts_.size());
    device::Program& program = *program_;
    std::vector launches{
        atoms_.bind(program, QUADREL_KERNEL(find_top_speed), by_atom),
        count(scratch),
        program.bind(QUADREL_KERNEL(sum_spans), scan_shape_, atoms_.control(), counts_, cells, span_sums_),
        program.bind(QUADREL_KERNEL(start_cells), scan_shape_, atoms_.control(), counts_, cells, span_sums_, starts_),
        atoms_.bind(program, QUADREL_KERNEL(assign_cell_slots), by_atom, starts_, scratch.cell_slots,
                    scratch.sort_entries),
        atoms_.bind(program, QUADREL_KERNEL(order_cells), by_atom, starts_, scratch.cell_slots, scratch.sort_entries,
                    spare_atom_classes_, scratch.spare_images, atoms_.anchors()),
    };
    for (const AtomField* field : atoms_.fields().carried()) {
        if (!field->is_sorted()) continue;
        const device::Buffer<std::uint64_t>& spare = atoms_.fields().spare();
        constexpr std::uint32_t most_lanes = 8;  // 64 bytes
        const std::uint32_t lanes = atoms_.device().traits().is_gpu ? std::min(field->width, most_lanes) : 1;
        launches.push_back(
            atoms_.bind(program, QUADREL_KERNEL(set_field_aside), by_atom, field->words, field->width, lanes, spare));
        launches.push_back(atoms_.bind(program, QUADREL_KERNEL(order_field), by_atom, starts_, scratch.cell_slots,
                                       scratch.sort_entries, field->words, field->width, lanes, spare));
    }
    for (device::Launch& launch : launches) launch.shape.starts_early = true;
    return launches;
}

}  // namespace quadrel::md

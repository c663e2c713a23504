#include "md/engine/core/indexed_atoms.hpp"

namespace quadrel::md {

device::Source molecule_source() {
    return engine_source("md/engine/integrate/molecule_program.gpu.h", {{"DOUBLE_PRECISION", 1}});
}

IndexedAtoms::IndexedAtoms(const DeviceAtoms& atoms, bool has_mesh)
    : atoms_(atoms),
      has_mesh_(has_mesh),
      program_(device().compile(molecule_source())),
      local_indices_(device().upload(std::vector(atoms.id_count(), NO_ATOM))),
      fixed_point_(device(), 0, 0),
      parts_(device().upload(std::vector<kernels::Totals>(kernels::PART_COUNT))),
      folds_(device().allocate<kernels::Totals>(kernels::REDUCED_COUNT)) {
    make_room();
}

void IndexedAtoms::make_room() {
    device().grow(bonded_forces_, 3 * atoms_.capacity());
    device().grow(mesh_forces_, has_mesh_ ? 3 * atoms_.capacity() : 0);
}

std::vector<kernels::Totals> IndexedAtoms::take_totals() const {
    const device::Shape shape = device().shape_for_items(folds_.size() * kernels::NUMBERS_IN_TOTALS);
    device().run(program_->bind(QUADREL_KERNEL(reduce_totals), shape, parts_, folds_));
    return folds_.read();
}

}  // namespace quadrel::md

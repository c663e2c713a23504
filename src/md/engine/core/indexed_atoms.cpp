#include "md/engine/core/indexed_atoms.hpp"

namespace quadrel::md {

device::Source molecule_source() {
    return engine_source("md/engine/integrate/molecule_program.gpu.h", {{"DOUBLE_PRECISION", 1}});
}

IndexedAtoms::IndexedAtoms(const DeviceAtoms& atoms)
    : atoms_(atoms),
      program_(device().compile(molecule_source())),
      local_indices_(device().upload(std::vector(atoms.id_count(), NO_ATOM))) {}

}  // namespace quadrel::md

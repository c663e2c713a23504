#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/core/indexed_atoms.kernel.h"

namespace quadrel::md {

/// The source of the device program for molecular systems, which starts from integrate/molecule_program.gpu.h.
device::Source molecule_source();

/// What a molecular system needs beside DeviceAtoms: the table from id to local index, arrays for the bonded and mesh
/// forces, and the partial sums of a measurement. It owns the buffers behind MOLECULE_PARAMETERS
/// (indexed_atoms.kernel.h), and the program whose kernels take them.
class IndexedAtoms {
public:
    static constexpr std::size_t bytes_per_atom = sizeof(std::uint32_t) + 2 * sizeof(Vec3);

    IndexedAtoms(const DeviceAtoms& atoms, bool has_mesh);

    /// Grows the force arrays to the atoms' capacity. Call this when the number of atoms has changed.
    void make_room();

    /// Replaces the fixed-point accumulators. Launches that were bound before still use the old ones, and must be
    /// dropped.
    void use_fixed_point_forces(FixedPointForceBuffer fixed_point) { fixed_point_ = std::move(fixed_point); }
    [[nodiscard]] bool has_fixed_point_forces() const { return fixed_point_.unit != 0; }

    [[nodiscard]] const DeviceAtoms& atoms() const { return atoms_; }
    [[nodiscard]] device::Device& device() const { return atoms_.device(); }
    [[nodiscard]] const device::Buffer<double>& mesh_forces() const { return mesh_forces_; }

    /// The PART_COUNT partial sums that measuring kernels add to.
    [[nodiscard]] const device::Buffer<kernels::Totals>& parts() const { return parts_; }

    /// Reduces the parts to REDUCED_COUNT sums and returns those. The parts start over from zero.
    [[nodiscard]] std::vector<kernels::Totals> take_totals() const;

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS and MOLECULE_PARAMETERS, to run over `items` items.
    template <class Kernel, class... Arguments>
    device::Launch bind(Kernel kernel, std::size_t items, const Arguments&... rest) const {
        return bind(kernel, device().shape_for_items(items), rest...);
    }

    template <class Kernel, class... Arguments>
    device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
        return atoms_.bind(*program_, kernel, shape, local_indices_, atoms_.anchors(), bonded_forces_, mesh_forces_,
                           has_mesh_ ? 1 : 0, fixed_point_.sums, fixed_point_.unit, rest...);
    }

private:
    const DeviceAtoms& atoms_;
    bool has_mesh_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<std::uint32_t> local_indices_;
    device::Buffer<double> bonded_forces_;
    device::Buffer<double> mesh_forces_;
    FixedPointForceBuffer fixed_point_;
    device::Buffer<kernels::Totals> parts_;
    device::Buffer<kernels::Totals> folds_;
};

}  // namespace quadrel::md

#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/core/indexed_atoms.kernel.h"

namespace quadrel::md {

/// The source of the device program for molecular systems, which starts from integrate/molecule_program.gpu.h.
device::Source molecule_source();

/// The buffers behind TERM_FORCE_PARAMETERS (indexed_atoms.kernel.h).
struct TermForceArrays {
    device::Buffer<double> first;
    device::Buffer<double> second;
    int count = 0;
};

/// What a molecular system needs beside DeviceAtoms: the table from id to local index, and the fixed-point force
/// accumulators. It owns the buffers behind MOLECULE_PARAMETERS (indexed_atoms.kernel.h), and the program whose kernels
/// take them.
class IndexedAtoms {
public:
    static constexpr std::size_t bytes_per_atom = sizeof(std::uint32_t);

    explicit IndexedAtoms(const DeviceAtoms& atoms);

    /// Takes the fixed-point accumulators of a plan, which must outlive their use here. Launches that were bound before
    /// must be dropped.
    void use_fixed_point_forces(const FixedPointForceBuffer& fixed_point) { fixed_point_ = &fixed_point; }
    [[nodiscard]] bool has_fixed_point_forces() const { return fixed_point_->unit != 0; }

    [[nodiscard]] const DeviceAtoms& atoms() const { return atoms_; }
    [[nodiscard]] device::Program& program() const { return *program_; }
    [[nodiscard]] device::Device& device() const { return atoms_.device(); }

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS and MOLECULE_PARAMETERS, to run over `items` items.
    template <class... Parameters, class... Arguments>
    device::Launch bind(device::Kernel<Parameters...> kernel, std::size_t items, const Arguments&... rest) const {
        return bind(kernel, device().shape_for_items(items), rest...);
    }

    template <class... Parameters, class... Arguments>
    device::Launch bind(device::Kernel<Parameters...> kernel, device::Shape shape, const Arguments&... rest) const {
        return bind(*program_, kernel, shape, rest...);
    }

    /// The same for a kernel of another program, such as a force term's own.
    template <class Kernel, class... Arguments>
    device::Launch bind(device::Program& program, Kernel kernel, device::Shape shape, const Arguments&... rest) const {
        return atoms_.bind(program, kernel, shape, local_indices_, atoms_.anchors(), fixed_point_->sums,
                           fixed_point_->unit, rest...);
    }

private:
    const DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<std::uint32_t> local_indices_;
    FixedPointForceBuffer no_fixed_point_{device(), 0, 0};
    const FixedPointForceBuffer* fixed_point_ = &no_fixed_point_;
};

}  // namespace quadrel::md

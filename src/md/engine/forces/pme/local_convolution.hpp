#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/forces/pme/mesh.kernel.h"

namespace quadrel::md {

device::Source convolution_source(const kernels::Mesh& mesh);

/// So many floats or doubles, as the mesh has them.
device::Buffer<float> allocate_reals(device::Device& device, const kernels::Mesh& mesh, std::size_t count);
device::Buffer<float> upload_reals(device::Device& device, const kernels::Mesh& mesh, const std::vector<double>& reals);

/// The launches of pme/convolution.gpu.h.
class LocalConvolution {
public:
    struct Arrays {
        device::Buffer<std::uint64_t> charge_sums;
        device::Buffer<float> influence;
        device::Buffer<float> potential;
        device::Buffer<float> spectrum;
    };

    static bool fits(const kernels::Mesh& mesh, const device::Traits& device);

    LocalConvolution(const DeviceAtoms& atoms, const kernels::Mesh& mesh);

    [[nodiscard]] device::Launch launch(const Arrays& arrays, std::uint32_t parity) const;

private:
    const DeviceAtoms& atoms_;
    kernels::Mesh mesh_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<float> roots_;
    device::Buffer<float> waves_;
};

}  // namespace quadrel::md

#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/forces/pme/mesh.kernel.h"

namespace quadrel::md {

/// The program of convolution.gpu.h, which is compiled for each size of mesh.
device::Source convolution_source(const kernels::Mesh& mesh);

/// These two make a buffer of reals in the mesh's precision. Its type says float either way, so in double precision it
/// has two elements for each real.
device::Buffer<float> allocate_reals(device::Device& device, const kernels::Mesh& mesh, std::size_t count);
device::Buffer<float> upload_reals(device::Device& device, const kernels::Mesh& mesh, const std::vector<double>& reals);

/// Takes PME from the spread charges to the potential with the engine's own FFTs, which work in a GPU's local memory
/// (convolution.gpu.h). ParticleMesh uses this class in place of an FFT library on a single rank, if the mesh `fits`.
class LocalConvolution {
public:
    struct Arrays {
        device::Buffer<std::uint64_t> charge_sums;  ///< the input, in fixed point; left at zero
        device::Buffer<float> influence;
        device::Buffer<float> potential;  ///< the output
        device::Buffer<float> spectrum;   ///< of the charges; only a measurement fills it
    };

    /// Whether the device is a GPU whose local memory holds a plane of the mesh, and also a group's lines along x.
    static bool fits(const kernels::Mesh& mesh, const device::Traits& device);

    LocalConvolution(const DeviceAtoms& atoms, const kernels::Mesh& mesh);

    [[nodiscard]] device::Launch launch(const Arrays& arrays, std::uint32_t parity) const;

private:
    const DeviceAtoms& atoms_;
    kernels::Mesh mesh_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<float> roots_;  ///< the roots of unity (twiddle factors)
    device::Buffer<float> waves_;  ///< the charges, transformed along y and z but not yet along x
};

}  // namespace quadrel::md

#pragma once

#include <memory>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/decomposition/exchanger.hpp"
#include "md/engine/forces/pme/bricks.hpp"
#include "md/engine/forces/pme/slabs.kernel.h"

namespace quadrel::md {

device::Source slab_source();

/// The Fourier transform of PME's mesh on several ranks, none of which ever has the whole.
///
/// A rank spreads its charges on its brick. The bricks overlap, and are summed into slabs: each rank's share of the
/// planes across x. It transforms those along y and z. An all-to-all transpose then gives each rank a share of the rows
/// along y, in all planes, which it transforms along x. The way back is the same in reverse.
///
/// The transforms themselves are those of the device's library. FFTW's and cuFFT's own distributed ones would not
/// serve: each is linked to one MPI and runs on one kind of device, and neither lets other work go on during its
/// messages.
class SlabFourier {
public:
    /// `spectrum` has the waves that `mesh` gives this rank, and `gate` is that of a FourierJob.
    SlabFourier(const DeviceAtoms& atoms, const kernels::Mesh& mesh, const device::Buffer<float>& spectrum,
                const device::Buffer<std::uint32_t>& gate);

    /// The transforms between `values`, which hold this rank's brick, and the spectrum. They have host callbacks, which
    /// all ranks must run together. Those of an earlier call must be dropped.
    [[nodiscard]] device::Fourier plan(const std::vector<Brick>& bricks, const device::Buffer<float>& values);

private:
    [[nodiscard]] std::size_t floats_in(std::size_t values) const { return values * kernels::floats_in_value(mesh_); }

    /// Calls `visit(first plane in the brick, first plane in the slab, planes)` for each run of planes that a brick has
    /// in a rank's slab. There are two if the brick wraps round within it.
    void for_each_overlap(const Brick& brick, int rank, const auto& visit) const;

    [[nodiscard]] device::Launch exchange(const Exchanger::Load& out, const Exchanger::Load& in);

    device::Device& device_;
    comm::Communicator& communicator_;
    kernels::Mesh mesh_;
    std::uint32_t planes_;  ///< in this rank's slab
    std::size_t depth_;     ///< the waves along z
    std::shared_ptr<device::Program> program_;
    Exchanger exchanger_;

    // In double precision the buffers of floats hold doubles.
    device::Buffer<float> slab_;
    device::Buffer<float> slab_waves_;  ///< the slab, transformed along y and z
    device::Buffer<float> message_;     ///< the pieces of bricks, or `slab_waves_` grouped by rank
    device::Buffer<float> lines_;       ///< this rank's rows of all ranks' `slab_waves_`
    device::Fourier of_planes_;
    device::Fourier of_lines_;
};

}  // namespace quadrel::md

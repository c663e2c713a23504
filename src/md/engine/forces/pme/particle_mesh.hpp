#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/fourier.hpp"
#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/forces/pme/local_convolution.hpp"
#include "md/engine/neighbour/cells.hpp"
#include "md/physics/ewald/ewald.hpp"

namespace quadrel::md {

device::Source mesh_source(int order, bool double_precision);

/// What PME needs of a system. Charges are times the root of Coulomb's constant.
struct MeshCharges {
    MeshCharges(const System& system, bool in_double);

    Coulomb coulomb;
    bool double_precision;
    double net = 0;
    double largest = 0;  ///< in size
    double count = 0;    ///< of those that are not zero
    double sum_of_sizes = 0;
    double sum_of_squares = 0;
};

/// The long-range part of the Ewald sum. It fills `MoleculeBuffers::mesh_forces`.
class ParticleMesh {
public:
    ParticleMesh(const IndexedAtoms& indexed, const MeshCharges& charges, const MeshSize& size);

    static double bytes_for(const MeshSize& size, bool double_precision);

    [[nodiscard]] const MeshSize& size() const { return size_; }

    /// Of the present plan, or none. Launches made before must be dropped.
    void use_cells(const Cells* cells);

    /// Call this whenever `SystemParams::box` has been set.
    void follow(const Box& box);

    /// For a step, or for a measurement if `parity` is MEASURING.
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const;

    /// What the waves lack: each charge's energy with itself is taken off, and a uniform background cancels the net.
    [[nodiscard]] kernels::Totals constant_terms() const;

private:
    /// Each rank has spread its own charges, and then transforms the whole mesh.
    void add_up_ranks() const;

    [[nodiscard]] device::Launch spread(std::uint32_t parity) const;
    [[nodiscard]] device::Launch gather(std::uint32_t parity) const;

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_to_patches(Kernel kernel, const Arguments&... rest) const;

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, std::size_t items, const Arguments&... rest) const;

    const IndexedAtoms& indexed_;
    MeshCharges charges_;
    MeshSize size_;
    kernels::Mesh mesh_;
    double volume_ = 0;
    std::shared_ptr<device::Program> program_;

    device::Buffer<float> splines_;
    device::Buffer<double> moduli_;
    device::Buffer<std::uint64_t> charge_sums_;  ///< none on the CPU
    device::Buffer<float> values_;
    device::Buffer<float> spectrum_;
    device::Buffer<float> influence_;
    device::Buffer<std::uint32_t> gate_;
    std::optional<LocalConvolution> local_convolution_;
    device::Fourier fourier_;       ///< in its place
    const Cells* cells_ = nullptr;  ///< if their tiles serve as patches
    kernels::Index3 patch_size_{};
};

}  // namespace quadrel::md

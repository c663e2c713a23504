#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/fourier.hpp"
#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/core/partial_sums.hpp"
#include "md/engine/forces/pme/local_convolution.hpp"
#include "md/engine/forces/pme/slab_fourier.hpp"
#include "md/engine/neighbour/cells.hpp"
#include "md/model/axes.hpp"
#include "md/physics/ewald/ewald.hpp"

namespace quadrel::md {

/// The program that spreads charges, works on the spectrum and gathers forces, for B-splines of this order.
device::Source mesh_source(int order, bool double_precision, bool is_split = false);

/// What PME needs to know of a system's charges. Each charge is multiplied by the square root of Coulomb's constant.
struct MeshCharges {
    MeshCharges(const Coulomb& method, std::span<const double> charges, bool in_double);

    Coulomb coulomb;
    bool double_precision;
    double net = 0;
    double largest = 0;                  ///< the largest absolute value
    double count = 0;                    ///< how many charges are not zero
    double sum_of_absolute_charges = 0;  ///< the sum of the absolute values
    double sum_of_squares = 0;
};

/// Smooth particle-mesh Ewald (PME): the long-range, or reciprocal-space, part of the Ewald sum.
///
/// This class owns the mesh and makes the launches that spread the charges onto it, transform it, multiply the spectrum
/// by the influence function, transform back, and gather the forces. MeshForces, in mesh_forces.hpp, makes a force term
/// of it. The pair kernels find the real-space part, and BondedForces the corrections for excluded pairs.
class ParticleMesh {
public:
    /// The atoms take their charges from `classes`. `charges` describes those, or larger ones.
    ParticleMesh(const IndexedAtoms& indexed, const MeshCharges& charges, const MeshSize& size,
                 device::Buffer<kernels::AtomClass> classes);

    /// An estimate of the device memory that a mesh of this size takes.
    static double bytes_for(const MeshSize& size, bool double_precision);

    /// Leaves `mesh` with the size that suits the box of a plan. It is kept if it has that already.
    static void fit(std::unique_ptr<ParticleMesh>& mesh, const Box& planned, const IndexedAtoms& indexed,
                    const MeshCharges& charges, const device::Buffer<kernels::AtomClass>& classes);

    [[nodiscard]] const MeshSize& size() const { return size_; }

    /// The programs that a barostat on these groups of axes may make the next plan need, for a mesh of another size.
    /// While they are held they compile in the background, so that the steps need not wait for them then.
    [[nodiscard]] std::vector<std::shared_ptr<device::Program>> compile_next(const Box& planned,
                                                                             std::span<const Axes> coupled) const;

    /// Sets the cells of the present plan, or null if it has none. Where it can, a GPU then spreads and gathers tile by
    /// tile in local memory (patches.gpu.h). Launches made before this call must be dropped.
    void use_cells(const Cells* cells);

    /// On several ranks, fits this rank's brick to a decomposition of those cells. This comes before any launch is
    /// made, and again after each migration.
    void follow(const Decomposition& decomposition);

    /// Launches that are made from now on take the atoms' charges from `classes`.
    void use_classes(device::Buffer<kernels::AtomClass> classes) { classes_ = std::move(classes); }

    /// The launch that recomputes the influence function, which depends on the box.
    [[nodiscard]] device::Launch follow_box() const;

    /// The launches for a step attempt of this parity, in order, which leave the forces in `forces`. If `parity` is
    /// MEASURING they are for a measurement, and also sum the energy and the virial of this rank's waves in `sums`.
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity, const device::Buffer<double>& forces,
                                                       const PartialSums<kernels::TermSums>& sums) const;

    /// All of those but the gathering of the forces. `charges` describes what the classes hold at that time.
    [[nodiscard]] std::vector<device::Launch> find_potential(std::uint32_t parity, const MeshCharges& charges,
                                                             const PartialSums<kernels::TermSums>& sums) const;

private:
    void allocate_brick();
    void choose_patches();

    [[nodiscard]] device::Launch spread(std::uint32_t parity) const;
    [[nodiscard]] device::Launch gather(std::uint32_t parity, const device::Buffer<double>& forces) const;

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_to_patches(Kernel kernel, const Arguments&... rest) const;

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, std::size_t items, const Arguments&... rest) const;

    const IndexedAtoms& indexed_;
    MeshCharges charges_;
    device::Buffer<kernels::AtomClass> classes_;
    MeshSize size_;
    kernels::Mesh mesh_;
    std::shared_ptr<device::Program> program_;

    // In double precision the buffers of floats hold doubles; see `allocate_reals`.
    device::Buffer<float> splines_;              ///< from `spline_table`
    device::Buffer<double> moduli_;              ///< from `spline_moduli`, for x, then y, then z
    device::Buffer<std::uint64_t> charge_sums_;  ///< the spread charges in fixed point; empty on the CPU
    device::Buffer<float> values_;               ///< the charge at each grid point, and later the potential
    device::Buffer<float> spectrum_;
    device::Buffer<float> influence_;
    device::Buffer<std::uint32_t> gate_;  ///< zero in an idle step attempt; see `FourierJob::gate`
    std::optional<LocalConvolution> local_convolution_;
    std::optional<SlabFourier> slabs_;  ///< on several ranks
    std::vector<int> owners_;           ///< of the tiles, when the brick was fitted
    device::Fourier fourier_;           ///< the library's FFTs, used if there is no `local_convolution_`
    const Cells* cells_ = nullptr;
    bool has_patches_ = false;      ///< whether each tile has a patch of the mesh
    kernels::Index3 patch_size_{};  ///< in grid points
};

}  // namespace quadrel::md

#pragma once

#include <array>
#include <memory>

#include "md/engine/forces/pme/particle_mesh.hpp"

namespace quadrel::md {

/// What PME's mesh gives to A and B of md/model/alchemy.hpp.
///
/// The mesh of the steps has the solute's charges scaled, perhaps to nothing, so it cannot tell. This is a second mesh,
/// for samples alone. Its energy is quadratic in the charges, so three passes part it: with the solute alone, and with
/// the environment beside the solute and beside its negative.
class SoluteMesh {
public:
    /// `system` has the alchemy, and the atoms of `indexed` are those of `with_solute_apart`.
    SoluteMesh(const IndexedAtoms& indexed, const System& system, bool double_precision);

    /// The mesh must be as fine as that of the steps, which follows from the box of their plan.
    void adopt(const Box& planned);

    /// The three passes, at the positions that the launch finds.
    device::Launch launch();

    /// The parts of their energies: beside the solute, beside its negative, and of the solute alone.
    [[nodiscard]] std::array<device::Buffer<kernels::TermSums>, 3> sums() const;

private:
    struct Pass {
        MeshCharges charges;
        device::Buffer<kernels::AtomClass> classes;
        PartialSums<kernels::TermSums> sums;
    };

    [[nodiscard]] Pass make_pass(const System& system, bool double_precision, double environment, double solute) const;

    const IndexedAtoms& indexed_;
    std::array<Pass, 3> passes_;
    std::unique_ptr<ParticleMesh> mesh_;
};

}  // namespace quadrel::md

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
    struct Energies {
        double with_environment;  ///< of A
        double with_itself;       ///< of B
    };

    /// `system` has the alchemy, and the atoms of `indexed` are those of `with_solute_apart`.
    SoluteMesh(const IndexedAtoms& indexed, const System& system, bool double_precision);

    /// The mesh must be as fine as that of the steps, which follows from the box of their plan.
    void adopt(const Box& planned);

    /// At the present positions.
    Energies measure();

private:
    struct Pass {
        MeshCharges charges;
        std::vector<kernels::AtomClass> classes;
        PartialSums<kernels::TermSums> sums;
    };

    [[nodiscard]] Pass make_pass(const System& system, bool double_precision, double environment, double solute) const;

    const IndexedAtoms& indexed_;
    std::array<Pass, 3> passes_;
    device::Buffer<kernels::AtomClass> classes_;  ///< those of the pass under way
    MeshSize size_;
    std::unique_ptr<ParticleMesh> mesh_;  ///< made when it is first needed
};

}  // namespace quadrel::md

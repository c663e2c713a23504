#pragma once

#include <vector>

#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/core/work_counts.hpp"
#include "md/engine/forces/bonded/term_table.hpp"

namespace quadrel::md {

/// The bonded forces on the device: holds a TermTable's buffers, and makes the launches of terms.kernel.h. These also
/// cover position restraints, 1-4 pairs and PME's corrections for excluded pairs. The launches leave the forces where
/// `force_on` in core/indexed_atoms.kernel.h finds them.
class BondedForces {
public:
    BondedForces(const IndexedAtoms& indexed, const ForceField& force_field, const TermTable& table);

    /// With domain decomposition, lists the near terms that have an atom which this rank owns. It is the last part of
    /// each rebuild on several ranks, and must not be called on a single rank.
    void choose_terms() const;

    /// The launches for a step attempt of this parity, in order. If `parity` is MEASURING they are for a measurement,
    /// and also add up the energies and the virial.
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const;

    [[nodiscard]] std::size_t bytes() const {
        return terms_.size() * sizeof(kernels::Term) + members_.size() * (sizeof(kernels::Member) + sizeof(Vec3)) +
               laps_.size() * sizeof(Vec3) + references_.size() * sizeof(kernels::RestraintReference);
    }

    void count_in(WorkCounts& work_counts) const {
        work_counts.terms = static_cast<double>(terms_.size());
        work_counts.members = static_cast<double>(members_.size());
        work_counts.has_fixed_point_forces = indexed_.has_fixed_point_forces();
    }

private:
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    const IndexedAtoms& indexed_;
    std::uint32_t near_terms_;
    std::uint32_t far_terms_;
    kernels::Lattice own_box_;
    device::Buffer<Vec3> laps_;
    device::Buffer<kernels::PairRules> rules_;
    device::Buffer<kernels::LennardJonesTerms> pair_table_;
    device::Buffer<kernels::Term> terms_;
    device::Buffer<kernels::Member> members_;
    device::Buffer<kernels::MapPatch> patches_;
    device::Buffer<kernels::RestraintReference> references_;
    device::Buffer<std::uint32_t> slot_starts_;
    device::Buffer<Vec3> slots_;            ///< a force for each member of each term
    device::Buffer<std::uint32_t> chosen_;  ///< from `choose_terms`: a count, then indices of terms; empty on one rank
};

}  // namespace quadrel::md

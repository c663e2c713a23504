#pragma once

#include <vector>

#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/core/work_counts.hpp"
#include "md/engine/forces/bonded/term_table.hpp"

namespace quadrel::md {

/// Leaves the bonded forces where `force_on` finds them.
class BondedForces {
public:
    BondedForces(const PlacedAtoms& placed, const ForceField& force_field, const TermTable& table);

    /// Ends a rebuild on a rank among several.
    void choose_terms() const;

    /// For a step, or for a measurement if `turn` is MEASURING.
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t turn) const;

    [[nodiscard]] std::size_t bytes() const {
        return terms_.size() * sizeof(kernels::Term) + members_.size() * (sizeof(kernels::Member) + sizeof(Vec3)) +
               laps_.size() * sizeof(Vec3) + references_.size() * sizeof(kernels::RestraintReference);
    }

    void count_in(Census& census) const {
        census.terms = static_cast<double>(terms_.size());
        census.members = static_cast<double>(members_.size());
        census.has_tallies = placed_.has_tallies();
    }

private:
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    const PlacedAtoms& placed_;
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
    device::Buffer<Vec3> slots_;
    device::Buffer<std::uint32_t> chosen_;
};

}  // namespace quadrel::md

#pragma once

#include <optional>
#include <vector>

#include "md/engine/decomposition/selection.hpp"
#include "md/engine/forces/bonded/shared_terms.hpp"
#include "md/engine/forces/term/force_term.hpp"

namespace quadrel::md {

/// The bonded forces on the device: holds a TermTable's buffers, and makes the launches of terms.kernel.h. These also
/// cover restraints, 1-4 pairs and PME's corrections for excluded pairs.
class BondedForces final : public ForceTerm {
public:
    BondedForces(const IndexedAtoms& indexed, const ForceField& force_field, const TermTable& table);

    [[nodiscard]] std::vector<std::string> energy_names() const override {
        return {"bond", "angle", "torsion", "improper", "cmap", "lj14", "coulomb14", "restraint", "coulomb"};
    }

    void start(const Dynamics& dynamics) override;
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override;

    [[nodiscard]] bool fills_forces(std::uint32_t parity) const override {
        return uses_slots(parity) && !acts_on_ghosts();
    }
    [[nodiscard]] bool acts_on_ghosts() const override { return domain_ != nullptr; }

    void adopt(const TermPlan& plan) override;

    void take_residents(const std::vector<std::uint32_t>& ids) override;

    /// Selects this rank's terms, and weighs them.
    [[nodiscard]] device::Launch after_migration() override;

    [[nodiscard]] double bytes_for(const Box& /*box*/) const override {
        return static_cast<double>(
            terms_.size() * sizeof(kernels::Term) + members_.size() * (sizeof(kernels::Member) + sizeof(Vec3)) +
            laps_.size() * sizeof(Vec3) + references_.size() * sizeof(kernels::RestraintReference));
    }

    void count_in(WorkCounts& work_counts) const override {
        work_counts.terms = static_cast<double>(terms_.size());
        work_counts.members = static_cast<double>(members_.size());
        work_counts.has_fixed_point_forces = indexed().has_fixed_point_forces();
    }

private:
    void load(const TermList& list);

    [[nodiscard]] bool uses_slots(std::uint32_t parity) const {
        return parity == kernels::MEASURING || !indexed().has_fixed_point_forces();
    }

    [[nodiscard]] device::Launch work_out_near_terms(std::uint32_t parity) const;
    [[nodiscard]] device::Launch add_up_slots(std::uint32_t parity) const;

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    /// Binds a kernel whose own parameters start with ROW_PARAMETERS.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_to_rows(Kernel kernel, const Arguments&... rest) const;

    std::uint32_t near_terms_ = 0;
    std::uint32_t far_terms_ = 0;
    kernels::Lattice own_box_;
    device::Buffer<Vec3> laps_;
    device::Buffer<kernels::PairRules> rules_;
    device::Buffer<kernels::LennardJonesTerms> pair_table_;
    device::Buffer<kernels::Term> terms_;
    device::Buffer<kernels::Member> members_;
    device::Buffer<kernels::MapPatch> patches_;
    device::Buffer<kernels::RestraintReference> references_;
    std::vector<RestraintSet> restraint_sets_;
    device::Buffer<kernels::StepRamp> stiffnesses_;
    device::Buffer<std::uint32_t> slot_starts_;
    device::Buffer<Vec3> slots_;  ///< a force for each member of each term

    // For several ranks; see split_terms.kernel.h.
    Domain* domain_ = nullptr;
    const Cells* cells_ = nullptr;
    std::optional<SharedTerms> shared_;
    device::Buffer<std::uint32_t> member_rows_;
    device::Buffer<std::uint32_t> row_ids_;
    Selection own_terms_{indexed().atoms(), 0};
    Selection their_rows_{indexed().atoms(), 0};
};

}  // namespace quadrel::md

#include "md/engine/forces/pair/all_pairs.hpp"

#include "md/engine/forces/pair/all_pairs.kernel.h"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {
namespace {

class AllPairs final : public PairMethod {
public:
    AllPairs(const DeviceAtoms& atoms, const Exclusions& exclusions, const ForceField& force_field)
        : atoms_(atoms),
          program_(atoms.device().compile(all_pairs_source())),
          exclusions_(exclusions),
          rules_(pair_rules(force_field)),
          acts_(force_field.own_range() > 0),
          table_(atoms.device().upload(lennard_jones_table(force_field))),
          sums_(atoms.device().allocate<kernels::Sums>(std::min<std::size_t>(atoms.id_count(), 8192))) {}

    /// Any atom may need any ghost, so no atom counts as inner.
    [[nodiscard]] device::Launch step(std::uint32_t parity, AtomsCovered covered) const override {
        return covered == AtomsCovered::inner ? device::Launch{} : bind(QUADREL_KERNEL(step_all_pairs), parity);
    }

    [[nodiscard]] device::Launch measure(const DeviceTotals& totals) const override {
        return device::in_sequence(
            {bind(QUADREL_KERNEL(measure_all_pairs), sums_, static_cast<std::uint32_t>(sums_.size())),
             totals.add_up(sums_, sums_.size(), offsetof(kernels::Totals, pairs))});
    }

    void count_in(WorkCounts& work_counts) const override {
        work_counts.rules = rules_;
        work_counts.pairs = work_counts.atoms * partners();
    }

private:
    [[nodiscard]] std::uint32_t partners() const { return acts_ ? atoms_.size() : 0; }

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, const Arguments&... rest) const {
        return atoms_.bind(*program_, kernel, atoms_.device().shape_for_items(atoms_.size()),
                           exclusions_.pattern_numbers, exclusions_.patterns, exclusions_.partner_offsets, rules_,
                           table_, partners(), rest...);
    }

    const DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    const Exclusions& exclusions_;
    kernels::PairRules rules_;
    bool acts_;  ///< whether the force field has any pair force
    device::Buffer<kernels::LennardJonesTerms> table_;
    device::Buffer<kernels::Sums> sums_;
};

}  // namespace

device::Source all_pairs_source() {
    return engine_source("md/engine/forces/pair/all_pairs.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

std::unique_ptr<PairMethod> make_all_pairs(const DeviceAtoms& atoms, const Exclusions& exclusions,
                                           const ForceField& force_field) {
    return std::make_unique<AllPairs>(atoms, exclusions, force_field);
}

}  // namespace quadrel::md

#include "md/engine/forces/pair/staged/forces.hpp"

#include "md/engine/forces/pair/staged/forces.kernel.h"
#include "md/engine/forces/pair/staged/loop.hpp"

namespace quadrel::md {
namespace {

class StagedForces final : public PairMethod {
public:
    StagedForces(const DeviceAtoms& atoms, const Exclusions& exclusions, const ForceField& force_field,
                 const PairArithmetic& arithmetic)
        : exclusions_(exclusions),
          rules_(arithmetic.rules),
          is_double_(arithmetic.double_precision),
          program_(atoms.device().compile(staged_forces_source(arithmetic, atoms.device().traits().warp_size))),
          loop_(atoms, is_double_, types_of(atoms), force_field.type_count(), pair_table_numbers(force_field)),
          charges_(atoms.device().upload(charges_of(atoms))),
          sums_(atoms.device().allocate<kernels::Sums>(StagedLoop::parts_for(atoms.device().traits(), atoms.size()))) {}

    [[nodiscard]] device::Launch step(std::uint32_t parity, AtomsCovered /*covered*/) const override {
        return bind(QUADREL_KERNEL(step_staged_pairs), parity);
    }

    [[nodiscard]] device::Launch measure(const DeviceTotals& totals) const override {
        return device::in_sequence({bind(QUADREL_KERNEL(measure_staged_pairs), sums_),
                                    totals.add_up(sums_, sums_.size(), offsetof(kernels::Totals, pairs))});
    }

    void count_in(WorkCounts& work_counts) const override {
        work_counts.rules = rules_;
        work_counts.pairs_in_double = is_double_;
        work_counts.pairs = work_counts.atoms * work_counts.atoms;
    }

private:
    static std::vector<std::uint32_t> types_of(const DeviceAtoms& atoms) {
        std::vector<std::uint32_t> types;
        for (const kernels::AtomClass& each : atoms.classes_by_id()) types.push_back(each.type);
        return types;
    }

    static std::vector<double> charges_of(const DeviceAtoms& atoms) {
        std::vector<double> payloads;
        for (const kernels::AtomClass& each : atoms.classes_by_id())
            payloads.insert(payloads.end(), {each.charge, 0, 0});
        return payloads;
    }

    template <class Kernel, class Last>
    [[nodiscard]] device::Launch bind(Kernel kernel, const Last& last) const {
        return loop_.bind(*program_, kernel, exclusions_.pattern_numbers, exclusions_.patterns,
                          exclusions_.partner_offsets, rules_, charges_, last);
    }

    const Exclusions& exclusions_;
    kernels::PairRules rules_;
    bool is_double_;
    std::shared_ptr<device::Program> program_;
    StagedLoop loop_;
    device::Buffer<double> charges_;
    device::Buffer<kernels::Sums> sums_;
};

}  // namespace

device::Source staged_forces_source(const PairArithmetic& arithmetic, std::size_t warp_size) {
    std::map<std::string, int> defines = arithmetic.defines();
    defines.insert({{"DOUBLE_PRECISION", arithmetic.double_precision}, {"WARP_SIZE", warp_size}});
    return engine_source("md/engine/forces/pair/staged/forces.gpu.h", defines);
}

std::unique_ptr<PairMethod> make_staged_forces(const DeviceAtoms& atoms, const Exclusions& exclusions,
                                               const ForceField& force_field, const PairArithmetic& arithmetic) {
    return std::make_unique<StagedForces>(atoms, exclusions, force_field, arithmetic);
}

}  // namespace quadrel::md

#include "md/plugins/local_density/force.hpp"
#include "md/plugins/local_density/params.kernel.h"
#include "md/plugins/terms.hpp"

namespace quadrel::md {

extern const CompiledEvaluator local_density_evaluator;
extern const CompiledEvaluator local_density_force_evaluator;

namespace local_density {
namespace {

kernels::LocalDensity params_of(const Force& force) {
    return {1 / force.cutoff, force.central_weight(), force.strength, force.strength * force.cutoff / 4};
}

class Term final : public ForceTerm {
public:
    Term(const Force& force, const IndexedAtoms& indexed)
        : ForceTerm(indexed, 0),
          params_(indexed.device().upload(std::vector{params_of(force)})),
          densities_(indexed.atoms().fields().add<double>({"local_density"})) {}

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"local_density"}; }

    void adopt(const TermPlan& plan) override {
        density_pass_ = std::make_unique<PairLoop>(local_density_evaluator, plan.pairs);
        force_pass_ = std::make_unique<PairLoop>(local_density_force_evaluator, plan.pairs);
        domain_ = plan.domain;
    }

    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override {
        const device::Buffer<double> densities = densities_.numbers();
        std::vector launches{density_pass_->launch(params_, densities, densities, parity)};
        if (domain_ != nullptr) launches.push_back(domain_->ghosts().share_fields({&densities_}));
        launches.push_back(force_pass_->launch(params_, densities, forces(), parity));
        if (parity == kernels::MEASURING) launches.push_back(force_pass_->add_up(sums()));
        return launches;
    }

private:
    device::Buffer<kernels::LocalDensity> params_;
    const AtomField& densities_;
    std::unique_ptr<PairLoop> density_pass_;
    std::unique_ptr<PairLoop> force_pass_;
    Domain* domain_ = nullptr;
};

}  // namespace

std::unique_ptr<ForceTerm> make_term(const PluginForce& force, const System& /*system*/, const IndexedAtoms& indexed) {
    return std::make_unique<Term>(dynamic_cast<const Force&>(force), indexed);
}

}  // namespace local_density
}  // namespace quadrel::md

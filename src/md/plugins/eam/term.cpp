#include "md/plugins/eam/force.hpp"
#include "md/plugins/eam/term.kernel.h"
#include "md/plugins/terms.hpp"

namespace quadrel::md {

extern const CompiledEvaluator eam_density_evaluator;
extern const CompiledEvaluator eam_force_evaluator;

namespace eam {
namespace {

/// One part of the sums for the pairs, and the rest for the embedding energies.
PartCount parts_for(std::size_t atoms) {
    return {1 + std::min<std::size_t>(atoms / kernels::SUM_GROUP + 1, 2048)};
}

class Term final : public ForceTerm {
public:
    Term(const Force& force, const IndexedAtoms& indexed)
        : ForceTerm(indexed, parts_for(indexed.atoms().id_count())),
          program_(indexed.device().compile(engine_source("md/plugins/eam/term.kernel.h", {{"DOUBLE_PRECISION", 1}}))),
          has_several_elements_(force.pairs.elements > 1),
          pair_table_(force.pair_table),
          embedding_(force.embedding),
          pairs_(indexed.device().upload(std::vector{force.pairs})),
          embedding_table_(indexed.device().upload(force.embedding_table)),
          element_of_type_(indexed.device().upload(force.element_of_type)),
          densities_(indexed.atoms().fields().add<double>({"eam_density"})),
          payloads_(indexed.atoms().fields().add<kernels::EamAtom>({"eam_payload"})) {}

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"eam"}; }

    void adopt(const TermPlan& plan) override {
        density_pass_ = std::make_unique<PairLoop>(eam_density_evaluator, plan.pairs, pair_table_);
        force_pass_ = std::make_unique<PairLoop>(eam_force_evaluator, plan.pairs, pair_table_);
        domain_ = plan.domain;
    }

    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override {
        const DeviceAtoms& atoms = indexed().atoms();
        const device::Buffer<kernels::EamAtom> payloads = payloads_.records<kernels::EamAtom>();
        const std::uint32_t parts = sums().count() - 1;
        std::vector<device::Launch> launches;
        if (has_several_elements_) {
            launches.push_back(atoms.bind(*program_, QUADREL_KERNEL(note_elements),
                                          atoms.device().shape_for_items(atoms.size()), element_of_type_, payloads,
                                          parity));
        }
        launches.push_back(density_pass_->launch(pairs_, payloads_.numbers(), densities_.numbers(), parity));
        launches.push_back(atoms.bind(*program_, QUADREL_KERNEL(embed_atoms), summing_shape(parts), element_of_type_,
                                      embedding_, embedding_table_, densities_.numbers(), payloads, sums().parts(),
                                      parts, parity));
        if (domain_ != nullptr) launches.push_back(domain_->ghosts().share_fields({&payloads_}));
        launches.push_back(force_pass_->launch(pairs_, payloads_.numbers(), forces(), parity));
        if (parity == kernels::MEASURING) launches.push_back(force_pass_->add_up(sums()));
        return launches;
    }

private:
    std::shared_ptr<device::Program> program_;
    bool has_several_elements_;
    std::vector<PairSpline::Piece> pair_table_;
    kernels::EamEmbedding embedding_;
    device::Buffer<kernels::EamPairs> pairs_;
    device::Buffer<double> embedding_table_;
    device::Buffer<std::uint32_t> element_of_type_;
    const AtomField& densities_;
    const AtomField& payloads_;
    std::unique_ptr<PairLoop> density_pass_;
    std::unique_ptr<PairLoop> force_pass_;
    Domain* domain_ = nullptr;
};

}  // namespace

std::unique_ptr<ForceTerm> make_term(const PluginForce& force, const System& /*system*/, const IndexedAtoms& indexed) {
    return std::make_unique<Term>(dynamic_cast<const Force&>(force), indexed);
}

}  // namespace eam
}  // namespace quadrel::md

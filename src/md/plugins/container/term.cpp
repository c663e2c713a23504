#include "md/plugins/container/force.hpp"
#include "md/plugins/container/term.kernel.h"
#include "md/plugins/terms.hpp"

namespace quadrel::md::container {
namespace {

class Term final : public ForceTerm {
public:
    Term(const Force& force, const IndexedAtoms& indexed)
        : ForceTerm(indexed, indexed.atoms().id_count()),
          program_(
              indexed.device().compile(engine_source("md/plugins/container/term.kernel.h", {{"DOUBLE_PRECISION", 1}}))),
          params_(indexed.device().upload(std::vector{force.params})) {}

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"container"}; }

    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override {
        return {indexed().atoms().bind(*program_, QUADREL_KERNEL(find_container_forces), sums().shape(), params_,
                                       forces(), sums().parts(), sums().count(), parity)};
    }

private:
    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::Container> params_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_term(const PluginForce& force, const System& /*system*/, const IndexedAtoms& indexed) {
    return std::make_unique<Term>(dynamic_cast<const Force&>(force), indexed);
}

}  // namespace quadrel::md::container

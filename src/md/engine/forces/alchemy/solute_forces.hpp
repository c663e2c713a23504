#pragma once

#include <optional>

#include "md/engine/forces/alchemy/solute.kernel.h"
#include "md/engine/forces/alchemy/solute_mesh.hpp"
#include "md/engine/forces/term/force_term.hpp"
#include "md/physics/alchemy/solute.hpp"

namespace quadrel::md {

device::Source solute_source();

/// The force term of a solute that is being decoupled. The rest of the engine works on `with_solute_apart`, and so
/// keeps its fast paths.
class SoluteForces final : public ForceTerm {
public:
    /// `system` is the one that has the alchemy. Throws InputError on several ranks.
    SoluteForces(const IndexedAtoms& indexed, const System& system, bool double_precision);

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"lj", "coulomb"}; }
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override;
    void adopt(const TermPlan& plan) override;
    std::vector<Observation> observe(const ObservationRequest& request) override;
    std::optional<PeriodicObservation> periodic_observation() override;

private:
    void upload_solute(const System& system);

    /// The launches that take a sample, and keep it in a row of `ring`.
    device::Launch take_sample(const device::Buffer<double>& ring);
    [[nodiscard]] Observation observation_in(const double* row, Box box) const;
    [[nodiscard]] std::size_t row_width() const;

    /// `owner` supplies the parameters before SOLUTE_PARAMETERS: it is the IndexedAtoms, or only their DeviceAtoms.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(const auto& owner, Kernel kernel, device::Shape shape,
                                      const Arguments&... rest) const;

    std::size_t count_;  ///< of the solute's atoms
    SoluteCharges charges_;
    std::optional<SoluteMesh> mesh_;

    std::vector<double> distinct_couplings_;  ///< the v of all states, rising, and each once
    std::vector<Couplings> states_;
    std::int64_t sample_every_;

    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::SoluteParams> params_;
    device::Buffer<kernels::SoluteAtom> solute_;
    device::Buffer<kernels::SoftPair> soft_pairs_;
    device::Buffer<double> vacuum_products_;
    device::Buffer<Vec3> places_;
    device::Buffer<double> reach_;
    device::Buffer<std::uint32_t> near_blocks_;
    device::Buffer<double> couplings_;
    device::Buffer<kernels::SoluteEnergies> energies_;
    device::Buffer<double> samples_;  ///< the ring of those that the steps take
    device::Buffer<double> present_;  ///< the one that `observe` takes
};

}  // namespace quadrel::md

#include "md/engine/forces/alchemy/solute_forces.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "md/physics/pair/pair_terms.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

device::Source solute_source() {
    return engine_source("md/engine/forces/alchemy/solute.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

SoluteForces::SoluteForces(const IndexedAtoms& indexed, const System& system, bool double_precision)
    : ForceTerm(indexed, PartCount{system.alchemy->solute.size()}),
      count_(system.alchemy->solute.size()),
      charges_(system),
      states_(system.alchemy->states),
      program_(indexed.device().compile(solute_source())),
      vacuum_products_(indexed.device().upload(charges_.vacuum_products())),
      places_(indexed.device().allocate<Vec3>(count_)),
      reach_(indexed.device().allocate<double>(1)),
      near_blocks_(indexed.device().allocate<std::uint32_t>(system.size() / kernels::NEAR_BLOCK + 1)) {
    if (!indexed.atoms().communicator().is_alone())
        throw InputError("one system with [alchemy] cannot be split over several ranks; use one");
    upload_solute(system);
    if (system.force_field.coulomb.method == CoulombMethod::pme) mesh_.emplace(indexed, system, double_precision);

    for (const Couplings& state : states_) distinct_couplings_.push_back(state.vdw);
    sort_and_drop_repeats(distinct_couplings_);
    couplings_ = indexed.device().upload(distinct_couplings_);
    energies_ = indexed.device().allocate<kernels::SoluteEnergies>(count_ * distinct_couplings_.size());
}

void SoluteForces::upload_solute(const System& system) {
    const ForceField& force_field = system.force_field;
    std::vector<kernels::SoluteAtom> solute;
    std::vector<kernels::SoftPair> soft_pairs;
    std::map<std::uint32_t, std::uint32_t> first_pairs;  // by type
    for (const std::uint32_t id : system.alchemy->solute) {
        const auto [first_pair, is_new] = first_pairs.try_emplace(system.types[id], soft_pairs.size());
        for (std::size_t type = 0; is_new && type < force_field.type_count(); ++type)
            soft_pairs.push_back(soft_pair(force_field, system.types[id], type));
        solute.push_back({std::sqrt(force_field.coulomb.constant) * system.charges[id], id, first_pair->second,
                          charges_.molecules()[solute.size()]});
    }

    const Couplings& own = system.alchemy->couplings();
    const kernels::SoluteParams params{soft_core_rules(force_field),
                                       pair_rules(force_field),
                                       own.vdw,
                                       1 - own.coulomb * own.coulomb,
                                       force_field.range(),
                                       static_cast<std::uint32_t>(count_),
                                       static_cast<std::uint32_t>(force_field.type_count())};
    params_ = indexed().device().upload(std::vector{params});
    solute_ = indexed().device().upload(solute);
    soft_pairs_ = indexed().device().upload(soft_pairs);
}

template <class Kernel, class... Arguments>
device::Launch SoluteForces::bind(const auto& owner, Kernel kernel, device::Shape shape,
                                  const Arguments&... rest) const {
    return owner.bind(*program_, kernel, shape, params_, solute_, soft_pairs_, places_, reach_, near_blocks_, rest...);
}

std::vector<device::Launch> SoluteForces::launches(std::uint32_t parity) const {
    const device::Shape by_atom = indexed().device().shape_for_items(indexed().atoms().size());
    return {bind(indexed(), QUADREL_KERNEL(gather_solute), {1, kernels::SUM_GROUP}, parity),
            bind(indexed().atoms(), QUADREL_KERNEL(push_environment), by_atom, forces(), parity),
            bind(indexed(), QUADREL_KERNEL(push_solute), sums().shape(), vacuum_products_, forces(), sums().parts(),
                 parity)};
}

void SoluteForces::adopt(const TermPlan& plan) {
    if (mesh_) mesh_->adopt(plan.box);
}

std::vector<Observation> SoluteForces::observe(const ObservationRequest& request) {
    if (request.observer != alchemy_observer) return {};
    std::vector<device::Launch> measuring = launches(kernels::MEASURING);
    measuring.push_back(bind(indexed().atoms(), QUADREL_KERNEL(measure_solute), summing_shape(energies_.size()),
                             couplings_, energies_, static_cast<std::uint32_t>(energies_.size())));
    indexed().device().run(device::in_sequence(std::move(measuring)));
    const SoluteMesh::Energies of_mesh = mesh_ ? mesh_->measure() : SoluteMesh::Energies{};

    std::vector<kernels::SoluteEnergies> by_coupling(distinct_couplings_.size());
    for (std::size_t index = 0; const kernels::SoluteEnergies& part : energies_.read()) {
        kernels::SoluteEnergies& sum = by_coupling[index++ / count_];
        sum = {sum.soft_core + part.soft_core, sum.by_coupling + part.by_coupling, sum.coulomb + part.coulomb};
    }
    std::vector<double> values{of_mesh.with_environment + by_coupling.front().coulomb,
                               of_mesh.with_itself + charges_.excess_over_vacuum(request.box, places_.read())};
    for (const Couplings& state : states_) {
        const auto& sum = by_coupling[std::ranges::find(distinct_couplings_, state.vdw) - distinct_couplings_.begin()];
        values.insert(values.end(), {sum.soft_core, sum.by_coupling});
    }
    return {{request.step, std::move(values)}};
}

}  // namespace quadrel::md

#include "md/engine/integrate/force_terms.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/assertion.hpp"
#include "md/engine/integrate/update_group_step.kernel.h"

namespace quadrel::md {

ForceTerms::ForceTerms(const IndexedAtoms& indexed, List terms, bool merges_all)
    : indexed_(indexed), terms_(std::move(terms)), most_unmerged_(merges_all ? 0 : 2) {
    QUADREL_ASSERT(!terms_.empty() && terms_.size() <= kernels::MOST_FORCE_TERMS);
    for (const auto& term : terms_) QUADREL_ASSERT(term->energy_names().size() <= kernels::MOST_TERM_ENERGIES);
}

device::Launch ForceTerms::step(device::Launch pairs, device::Launch beside, std::uint32_t parity) const {
    Branches branches;
    for (const auto& term : terms_) branches.push_back(term->launches(parity));
    if (domain_ != nullptr) {
        return device::in_sequence({in_turns(std::move(pairs), pairs_->collect_forces(), std::move(branches)),
                                    merge(parity), std::move(beside)});
    }
    return device::in_sequence({together(std::move(pairs), std::move(beside), std::move(branches)), merge(parity)});
}

device::Launch ForceTerms::measure(device::Launch pairs, const device::Launch& after_pairs,
                                   const DeviceTotals& totals) const {
    Branches branches;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const std::size_t offset = offsetof(kernels::Totals, terms) + index * sizeof(kernels::TermSums);
        branches.push_back(terms_[index]->launches(kernels::MEASURING));
        if (!branches.back().empty()) branches.back().push_back(totals.add_up(terms_[index]->sums(), offset));
    }
    if (domain_ != nullptr)
        return device::in_sequence(
            {in_turns(std::move(pairs), after_pairs, std::move(branches)), merge(kernels::MEASURING)});
    return device::in_sequence(
        {together(std::move(pairs), {}, std::move(branches)), after_pairs, merge(kernels::MEASURING)});
}

device::Launch ForceTerms::in_turns(device::Launch pairs, device::Launch collect, Branches by_term) const {
    // The pairs' launch brings the ghosts' positions, so the terms that need those follow it in the first branch.
    std::vector with_ghosts{std::move(pairs)};
    std::vector<device::Launch> branches(1);
    bool acts_on_ghosts = pairs_->acts_on_ghosts();
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        (terms_[index]->needs_ghosts() ? with_ghosts : branches)
            .push_back(device::in_sequence(std::move(by_term[index])));
        acts_on_ghosts |= terms_[index]->acts_on_ghosts();
    }
    with_ghosts.push_back(std::move(collect));
    if (acts_on_ghosts) with_ghosts.push_back(domain_->ghosts().return_sums(indexed_.atoms().forces()));
    branches.front() = device::in_sequence(std::move(with_ghosts));
    return device::taking_turns(std::move(branches));
}

device::Launch ForceTerms::together(device::Launch pairs, device::Launch beside, Branches by_term) const {
    std::vector<device::Launch> in_turn;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        if (terms_[index]->has_host_callbacks())
            in_turn.push_back(device::in_sequence(std::exchange(by_term[index], {})));
    }

    // An earlier branch has the first claim on the device. The short launches `beside` go before the bonded terms,
    // which come in many small groups and so fill the gaps to the end. Against a place after the pair kernel, that
    // saves some 5 us in a step of dhfr-nvt on an H200.
    Branches branches;
    const auto add_terms = [&](bool is_urgent) {
        for (std::size_t index = 0; index < terms_.size(); ++index) {
            if (terms_[index]->is_urgent() == is_urgent) branches.push_back(std::move(by_term[index]));
        }
    };
    add_terms(true);
    branches.push_back({std::move(pairs)});
    branches.push_back({std::move(beside)});
    add_terms(false);
    in_turn.push_back(indexed_.device().concurrently(std::move(branches)));
    return device::in_sequence(std::move(in_turn));
}

std::vector<device::Buffer<double>> ForceTerms::filled_arrays(std::uint32_t parity) const {
    std::vector<device::Buffer<double>> filled;
    for (const auto& term : terms_) {
        if (term->fills_forces(parity)) filled.push_back(term->forces());
    }
    return filled;
}

device::Launch ForceTerms::merge(std::uint32_t parity) const {
    const DeviceAtoms& atoms = indexed_.atoms();
    const std::vector<device::Buffer<double>> filled = filled_arrays(parity);
    std::vector<device::Launch> launches;
    for (std::size_t index = most_unmerged_; index < filled.size(); ++index) {
        launches.push_back(atoms.bind(indexed_.program(), QUADREL_KERNEL(add_term_forces),
                                      atoms.device().shape_for_items(3 * atoms.size()), filled[index], parity));
    }
    return device::in_sequence(std::move(launches));
}

TermForceArrays ForceTerms::arrays(std::uint32_t parity) const {
    std::vector<device::Buffer<double>> filled = filled_arrays(parity);
    const std::size_t count = std::min(filled.size(), most_unmerged_);
    filled.resize(2, indexed_.atoms().forces());  // a kernel takes a buffer even where it reads none
    return {filled[0], filled[1], static_cast<int>(count)};
}

void ForceTerms::add_energies(Measurement& measurement, const kernels::Totals& totals) const {
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        for (std::size_t k = 0; const std::string& name : terms_[index]->energy_names())
            measurement.energy_named(name) += totals.terms[index].energies[k++];
    }
}

}  // namespace quadrel::md

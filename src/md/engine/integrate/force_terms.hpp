#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "md/engine/core/device_totals.hpp"
#include "md/engine/forces/pair/pair_method.hpp"
#include "md/engine/forces/term/force_term.hpp"

namespace quadrel::md {

/// The force terms of a system: it runs them beside the pair forces, and says where their forces then lie.
class ForceTerms {
public:
    using List = std::vector<std::unique_ptr<ForceTerm>>;

    /// With `merges_all`, all terms' forces are added to the pair forces by launches of their own, so that one array
    /// has the total force. Several ranks need that if they must send total forces to their ghosts.
    ForceTerms(const IndexedAtoms& indexed, List terms, bool merges_all);

    /// Takes a new plan. `domain` is null on one rank.
    void adopt(const PairMethod& pairs, Domain* domain) {
        pairs_ = &pairs;
        domain_ = domain;
    }

    [[nodiscard]] List::const_iterator begin() const { return terms_.begin(); }
    [[nodiscard]] List::const_iterator end() const { return terms_.end(); }

    [[nodiscard]] bool has_host_callbacks() const {
        return std::ranges::any_of(terms_, &ForceTerm::has_host_callbacks);
    }

    /// The launches that find all forces for a step attempt. `pairs` finds the pair forces, and `beside` is other work
    /// that may run at the same time.
    [[nodiscard]] device::Launch step(device::Launch pairs, device::Launch beside, std::uint32_t parity) const;

    /// The same for a measurement, whose sums go to `totals`. `after_pairs` runs before any forces are merged.
    [[nodiscard]] device::Launch measure(device::Launch pairs, const device::Launch& after_pairs,
                                         const DeviceTotals& totals) const;

    /// The arrays that those launches leave for the kernels that need total forces.
    [[nodiscard]] TermForceArrays arrays(std::uint32_t parity) const;

    /// Adds the terms' energies in `totals` to `measurement`, by their names.
    void add_energies(Measurement& measurement, const kernels::Totals& totals) const;

private:
    using Branches = std::vector<std::vector<device::Launch>>;

    /// On one rank, runs `pairs`, `beside` and each term's branch at the same time.
    [[nodiscard]] device::Launch together(device::Launch pairs, device::Launch beside, Branches by_term) const;

    /// On several ranks, runs `pairs` and the terms' branches so that work goes on while messages travel, and returns
    /// the forces on the ghosts to their owners. `collect` leaves any fixed-point sums in `Atoms::forces`.
    [[nodiscard]] device::Launch in_turns(device::Launch pairs, device::Launch collect, Branches by_term) const;

    /// The launches that add to the pair forces those arrays which `arrays` does not name.
    [[nodiscard]] device::Launch merge(std::uint32_t parity) const;

    [[nodiscard]] std::vector<device::Buffer<double>> filled_arrays(std::uint32_t parity) const;

    const IndexedAtoms& indexed_;
    List terms_;
    std::size_t most_unmerged_;
    const PairMethod* pairs_ = nullptr;
    Domain* domain_ = nullptr;
};

}  // namespace quadrel::md

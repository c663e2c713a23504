#pragma once

#include "md/model/system.hpp"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {

inline kernels::PairRules rules_without_ewald(const ForceField& force_field) {
    if (force_field.coulomb.method != CoulombMethod::pme) return pair_rules(force_field);
    ForceField uncharged = force_field;
    uncharged.coulomb = {};
    return pair_rules(uncharged);
}

/// What the force field gives two atoms, but for the Ewald sum.
class PairEvaluator {
public:
    explicit PairEvaluator(const System& system)
        : system_(system),
          table_(lennard_jones_table(system.force_field)),
          rules_(rules_without_ewald(system.force_field)) {}

    [[nodiscard]] double charges(std::size_t i, std::size_t j) const {
        return system_.force_field.coulomb.constant * system_.charges[i] * system_.charges[j];
    }

    [[nodiscard]] kernels::PairResult at(std::size_t i, std::size_t j, double charges, double r2) const {
        const auto& terms = table_[system_.types[i] * system_.force_field.type_count() + system_.types[j]];
        return kernels::interact_with_splines(rules_, table_.data(), terms, charges, r2);
    }

    /// Under PME, that of the two charges alone in space.
    [[nodiscard]] kernels::PairResult coulomb_at(double charges, double r2) const {
        if (system_.force_field.coulomb.method != CoulombMethod::pme) return kernels::interact(rules_, {}, charges, r2);
        const double energy = charges / std::sqrt(r2);
        return {energy / r2, 0, energy};
    }

private:
    const System& system_;
    std::vector<kernels::LennardJonesTerms> table_;
    kernels::PairRules rules_;
};

}  // namespace quadrel::md

#pragma once

#include "md/model/system.hpp"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {

/// The force field's pair rules, but with no Coulomb force under PME, where the reference has an Ewald sum of its own.
inline kernels::PairRules rules_without_ewald(const ForceField& force_field) {
    if (force_field.coulomb.method != CoulombMethod::pme) return pair_rules(force_field);
    ForceField uncharged = force_field;
    uncharged.coulomb = {};
    return pair_rules(uncharged);
}

/// Evaluates the force field's pair potential for two atoms, in fp64. Under PME, `at` leaves out the Coulomb force,
/// which comes from forces/ewald_sum.hpp. The evaluator keeps a reference to `system`.
class PairEvaluator {
public:
    explicit PairEvaluator(const System& system)
        : system_(system),
          table_(lennard_jones_table(system.force_field)),
          rules_(rules_without_ewald(system.force_field)) {}

    /// The product of the two charges and Coulomb's constant, as `at` and `coulomb_at` take it.
    [[nodiscard]] double charges(std::size_t i, std::size_t j) const {
        return system_.force_field.coulomb.constant * system_.charges[i] * system_.charges[j];
    }

    [[nodiscard]] kernels::PairResult at(std::size_t i, std::size_t j, double charges, double r2) const {
        const auto& terms = table_[system_.types[i] * system_.force_field.type_count() + system_.types[j]];
        return kernels::interact_with_splines(rules_, table_.data(), terms, charges, r2);
    }

    /// The Coulomb part alone, at the squared distance `r2`. Under PME it is the plain 1 / r potential, with no cutoff
    /// and no periodic sum.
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

#include "md/physics/alchemy/solute.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "md/model/molecules.hpp"
#include "md/physics/ewald/ewald.hpp"
#include "md/physics/ewald/ewald.kernel.h"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {

System with_solute_apart(const System& system, double coulomb) {
    System apart = system;
    const ForceField& whole = system.force_field;
    std::vector<std::uint32_t> originals(whole.type_count());
    for (std::uint32_t type = 0; type < originals.size(); ++type) originals[type] = type;

    std::map<std::pair<std::uint32_t, double>, std::uint32_t> new_types;
    for (const std::uint32_t id : system.alchemy->solute) {
        const auto [entry, is_new] = new_types.try_emplace({system.types[id], system.charges[id]}, originals.size());
        if (is_new) originals.push_back(system.types[id]);
        apart.types[id] = entry->second;
        apart.charges[id] *= coulomb;
    }

    ForceField& field = apart.force_field;
    field.type_names.resize(originals.size());
    field.pairs.assign(originals.size() * originals.size(), {});
    for (std::size_t a = 0; a < originals.size(); ++a) {
        for (std::size_t b = a; b < originals.size(); ++b) {
            if ((a < whole.type_count()) == (b < whole.type_count()))
                field.set_pair(a, b, whole.pair(originals[a], originals[b]));
        }
    }
    return apart;
}

kernels::PairRules soft_core_rules(const ForceField& force_field) {
    kernels::PairRules rules = pair_rules(force_field);
    rules.charged = 0;
    return rules;
}

kernels::SoftPair soft_pair(const ForceField& force_field, std::size_t first_type, std::size_t second_type) {
    const LennardJones& pair = force_field.pair(first_type, second_type);
    return {lennard_jones_terms(force_field, pair), std::pow(pair.sigma, 6)};
}

SoluteCharges::SoluteCharges(const System& system)
    : coulomb_(system.force_field.coulomb), rules_(pair_rules(system.force_field)) {
    const std::vector<std::uint32_t>& solute = system.alchemy->solute;
    const std::size_t count = solute.size();
    const auto is_in_solute = [&](std::uint32_t id) { return std::ranges::binary_search(solute, id); };
    const auto index_of = [&](std::uint32_t id) { return std::ranges::lower_bound(solute, id) - solute.begin(); };

    const double scale = coulomb_.method == CoulombMethod::none ? 0 : std::sqrt(coulomb_.constant);
    for (const std::uint32_t id : solute) charges_.push_back(scale * system.charges[id]);
    molecules_.resize(count);
    const Molecules all(system.topology, system.size());
    for (std::uint32_t molecule = 0; molecule < all.size(); ++molecule) {
        if (!is_in_solute(all.atoms_of(molecule).front())) continue;
        for (const std::uint32_t id : all.atoms_of(molecule)) molecules_[index_of(id)] = molecule;
    }

    is_excluded_.resize(count * count);
    for (std::size_t pair = 0; pair < count * count; ++pair)
        vacuum_products_.push_back(pair / count == pair % count ? 0 : charges_[pair / count] * charges_[pair % count]);
    const auto give_share = [&](AtomIds<2> ids, double share) {
        if (!is_in_solute(ids[0])) return;
        const std::size_t a = index_of(ids[0]);
        const std::size_t b = index_of(ids[1]);
        is_excluded_[a * count + b] = is_excluded_[b * count + a] = true;
        vacuum_products_[a * count + b] = vacuum_products_[b * count + a] = share * charges_[a] * charges_[b];
    };
    for (const AtomIds<2>& ids : system.topology.exclusions) give_share(ids, 0);
    for (const WeightedPair& pair : system.topology.weighted_pairs) give_share(pair.atoms, pair.coulomb);
}

Vec3 SoluteCharges::separation(const Images& images, std::span<const Vec3> positions, std::size_t first,
                               std::size_t second) const {
    const Vec3 unwrapped = positions[first] - positions[second];
    return molecules_[first] == molecules_[second] ? unwrapped : images.nearest(unwrapped);
}

double SoluteCharges::excess_over_vacuum(const Box& box, std::span<const Vec3> positions) const {
    if (coulomb_.method == CoulombMethod::none) return 0;
    const bool is_pme = coulomb_.method == CoulombMethod::pme;
    const double splitting = is_pme ? ewald_splitting(coulomb_) : 0;
    const auto of_excluded_pair = [&](double r2) {
        if (is_pme) return -kernels::smooth_part(splitting, r2).energy;
        return coulomb_.acts_on_exclusions() ? kernels::reaction_at(reaction_field_of(coulomb_), r2).energy : 0;
    };

    const Images images(box);
    const std::size_t count = charges_.size();
    double energy = 0;
    for (std::size_t a = 0; a < count; ++a) {
        if (!is_pme) energy += charges_[a] * charges_[a] / 2 * of_excluded_pair(0);  // the mesh has its own self term
        for (std::size_t b = 0; b < a; ++b) {
            const Vec3 nearest = images.nearest(positions[a] - positions[b]);
            const double r2 = dot(nearest, nearest);
            const bool is_excluded = is_excluded_[a * count + b];
            if (is_excluded) energy += charges_[a] * charges_[b] * of_excluded_pair(r2);

            // Under PME, a weighted pair has its share of the plain 1 / r.
            const double product = vacuum_products_[a * count + b];
            if (product == 0) continue;
            const double inverse_r = 1 / std::sqrt(r2);
            energy += is_excluded && is_pme ? product * inverse_r
                                            : kernels::interact_as_charges(rules_, product, r2, inverse_r).coulomb;
            energy -= product / norm(separation(images, positions, a, b));
        }
    }
    return energy;
}

}  // namespace quadrel::md

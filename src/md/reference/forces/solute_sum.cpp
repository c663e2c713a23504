#include "md/reference/forces/solute_sum.hpp"

#include <algorithm>

#include "md/physics/alchemy/solute.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

/// Calls `visit` with the two ids, the separation and the result of each soft-core pair.
void visit_soft_pairs(const System& system, const std::vector<Vec3>& positions, double coupling, const auto& visit) {
    const std::vector<std::uint32_t>& solute = system.alchemy->solute;
    const kernels::PairRules rules = soft_core_rules(system.force_field);
    const Images images(system.box);
    for (std::uint32_t other = 0; other < system.size(); ++other) {
        if (std::ranges::binary_search(solute, other)) continue;
        for (const std::uint32_t own : solute) {
            const Vec3 separation = images.nearest(positions[own] - positions[other]);
            const kernels::SoftPair pair = soft_pair(system.force_field, system.types[own], system.types[other]);
            visit(own, other, separation, kernels::soft_core(rules, pair, coupling, dot(separation, separation)));
        }
    }
}

}  // namespace

void add_solute_forces(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const Couplings& couplings = system.alchemy->couplings();
    visit_soft_pairs(system, positions, couplings.vdw,
                     [&](std::uint32_t own, std::uint32_t other, Vec3 separation, const kernels::SoftResult& soft) {
                         total.add_repulsion(own, other, separation, soft.force_over_r);
                         total.sums.lennard_jones += soft.energy;
                     });

    const std::vector<std::uint32_t>& solute = system.alchemy->solute;
    const SoluteCharges charges(system);
    const Images images(system.box);
    std::vector<Vec3> places(solute.size());
    std::ranges::transform(solute, places.begin(), [&](std::uint32_t id) { return positions[id]; });
    for (std::size_t a = 0; a < solute.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const double product = charges.vacuum_products()[a * solute.size() + b];
            if (product == 0) continue;
            const Vec3 separation = charges.separation(images, places, a, b);
            const double energy = (1 - couplings.coulomb * couplings.coulomb) * product / norm(separation);
            total.add_repulsion(solute[a], solute[b], separation, energy / dot(separation, separation));
            total.sums.coulomb += energy;
        }
    }
}

std::vector<double> observe_solute(const System& system, const MapTable& maps, const std::vector<Vec3>& positions) {
    const auto coulomb_energy_at = [&](double coupling) {
        System other = system;
        other.alchemy = {system.alchemy->solute, {{coupling, 0}}};
        const Measurement sums = evaluate(other, maps, positions).sums;
        return sums.coulomb + sums.bonded.coulomb14 + reaction_self_energy(other);
    };
    const double coupled = coulomb_energy_at(1);
    const double negated = coulomb_energy_at(-1);
    std::vector<double> values{(coupled - negated) / 2, (coupled + negated) / 2 - coulomb_energy_at(0)};
    for (const Couplings& state : system.alchemy->states) {
        kernels::SoftResult sum{};
        visit_soft_pairs(
            system, positions, state.vdw,
            [&](std::uint32_t /*own*/, std::uint32_t /*other*/, Vec3 /*separation*/, const kernels::SoftResult& soft) {
                sum.energy += soft.energy;
                sum.by_coupling += soft.by_coupling;
            });
        values.insert(values.end(), {sum.energy, sum.by_coupling});
    }
    values.push_back(system.box.volume());
    return values;
}

}  // namespace quadrel::md

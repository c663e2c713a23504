#include "md/reference/forces/pair_sum.hpp"

#include "md/reference/pair_evaluator.hpp"

namespace quadrel::md {

void add_pairs(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const PairEvaluator evaluator(system);
    add_for_each_pair(system, positions, system.force_field.range(), total,
                      [&](std::size_t i, std::size_t j, Vec3 separation, Evaluation& part) {
                          const kernels::PairResult pair =
                              evaluator.at(i, j, evaluator.charges(i, j), dot(separation, separation));
                          part.add_repulsion(i, j, separation, pair.force_over_r);
                          part.sums.lennard_jones += pair.lennard_jones;
                          part.sums.coulomb += pair.coulomb;
                      });

    const Images images(system.box);
    const Coulomb& coulomb = system.force_field.coulomb;
    if (coulomb.method == CoulombMethod::reaction_field && coulomb.reacts_to_all) {
        for (const auto& [i, j] : system.topology.exclusions) {
            const Vec3 separation = images.nearest(positions[i] - positions[j]);
            const kernels::Reaction unit =
                kernels::reaction_at(reaction_field_of(coulomb), dot(separation, separation));
            total.add_repulsion(i, j, separation, evaluator.charges(i, j) * unit.force_over_r);
            total.sums.coulomb += evaluator.charges(i, j) * unit.energy;
        }
    }
    for (const WeightedPair& weights : system.topology.weighted_pairs) {
        const auto [i, j] = weights.atoms;
        const Vec3 separation = images.nearest(positions[i] - positions[j]);
        const double r2 = dot(separation, separation);
        const kernels::PairResult uncharged =
            weights.lennard_jones == 0 ? kernels::PairResult{} : evaluator.at(i, j, 0, r2);
        const kernels::PairResult charged = evaluator.coulomb_at(weights.coulomb * evaluator.charges(i, j), r2);
        total.add_repulsion(i, j, separation, weights.lennard_jones * uncharged.force_over_r + charged.force_over_r);
        total.sums.bonded.lj14 += weights.lennard_jones * uncharged.lennard_jones;
        total.sums.bonded.coulomb14 += charged.coulomb;
    }
}

}  // namespace quadrel::md

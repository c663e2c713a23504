#include "md/reference/largest_force_term.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "md/model/term_geometry.hpp"
#include "md/physics/alchemy/solute.hpp"
#include "md/physics/external/external_forces.hpp"
#include "md/reference/forces/bonded_sum.hpp"
#include "md/reference/pair_evaluator.hpp"

namespace quadrel::md {
namespace {

class TermSearch {
public:
    TermSearch(const System& system, const Box& box, const std::vector<Vec3>& positions)
        : system_(system),
          positions_(positions),
          geometry_(system.topology, box, positions),
          total_{std::vector<Vec3>(system.size()), {}} {
        one_term_.box = box;
        one_term_.topology.laps = system.topology.laps;
        one_term_.topology.own_box = system.topology.own_box;
        one_term_.topology.restraint_sets = system.topology.restraint_sets;
        one_term_.force_field.coulomb = system.force_field.coulomb;
    }

    void examine(std::uint32_t id) {
        examine_pairs(id);
        examine_terms(id, &Topology::bonds, "bond");
        examine_terms(id, &Topology::fene_bonds, "FENE bond");
        examine_terms(id, &Topology::urey_bradleys, "Urey-Bradley");
        examine_terms(id, &Topology::angles, "angle");
        examine_terms(id, &Topology::cosine_angles, "angle");
        examine_terms(id, &Topology::torsions, "torsion");
        examine_terms(id, &Topology::impropers, "improper");
        examine_terms(id, &Topology::torsion_pairs, "CMAP");
        examine_terms(id, &Topology::scaled_pairs, "1-4");
        examine_terms(id, &Topology::restraints, "restraint");
        examine_terms(id, &Topology::distance_restraints, "distance restraint");
        examine_terms(id, &Topology::angle_restraints, "angle restraint");
        examine_terms(id, &Topology::dihedral_restraints, "dihedral restraint");

        const kernels::ExternalParams external = make_external_params(system_.external_forces);
        const Vec3 force =
            kernels::external_force_at(&external, positions_[id], system_.masses[id], system_.charges[id]).force;
        weigh(LargestForceTerm::Kind::external, "wall or field", {id}, norm(force));

        for (const auto& plugin : system_.plugin_forces) {
            total_.forces[id] = {};
            plugin->evaluate(system_, positions_, total_.forces, total_.sums.virial);
            weigh(LargestForceTerm::Kind::external, plugin->name(), {id}, norm(total_.forces[id]));
        }
    }

    /// `whole` has the solute's own types, which the system of this search has replaced.
    void examine_soft_cores(const System& whole, std::uint32_t id) {
        const std::vector<std::uint32_t>& solute = whole.alchemy->solute;
        const kernels::PairRules rules = soft_core_rules(whole.force_field);
        for (std::uint32_t other = 0; other < whole.size(); ++other) {
            if (std::ranges::binary_search(solute, id) == std::ranges::binary_search(solute, other)) continue;
            const double r = distance(id, other);
            const kernels::SoftPair pair = soft_pair(whole.force_field, whole.types[id], whole.types[other]);
            weigh(LargestForceTerm::Kind::lennard_jones, "Lennard-Jones", {id, other},
                  kernels::soft_core(rules, pair, whole.alchemy->couplings().vdw, r * r).force_over_r * r);
        }
    }

    void examine_biases(const VariableArrays& variables, std::uint32_t id) {
        for (const kernels::GroupMember& member : variables.members) {
            if (member.id != id) continue;
            const Vec3 force =
                kernels::bias_force_on(variables.gradients.data(), &variables.state, member, positions_[id]);
            weigh(LargestForceTerm::Kind::external, "bias", {id}, norm(force));
        }
    }

    [[nodiscard]] const LargestForceTerm& strongest() const { return strongest_; }

private:
    [[nodiscard]] double distance(std::uint32_t a, std::uint32_t b, Imaging imaging = Imaging::nearest) const {
        return norm(geometry_.between(a, b, imaging));
    }

    void weigh(LargestForceTerm::Kind kind, std::string_view name, std::vector<std::uint32_t> atoms, double force,
               Imaging imaging = Imaging::nearest) {
        const double size = std::isfinite(force) ? std::abs(force) : std::numeric_limits<double>::infinity();
        if (size <= strongest_.force) return;
        const double apart = atoms.size() == 2 ? distance(atoms[0], atoms[1], imaging) : 0;
        strongest_ = {kind, name, std::move(atoms), size, apart};
    }

    /// The factors on a pair's Lennard-Jones and Coulomb forces: one for an ordinary pair, its own for a weighted pair,
    /// and zero for any other excluded pair.
    [[nodiscard]] WeightedPair weights_of(AtomIds<2> pair) const {
        const Topology& topology = system_.topology;
        if (!std::ranges::binary_search(topology.exclusions, ordered(pair))) return {pair, 1, 1};
        const auto found = std::ranges::find(topology.weighted_pairs, ordered(pair),
                                             [](const WeightedPair& weighted) { return ordered(weighted.atoms); });
        return found != topology.weighted_pairs.end() ? *found : WeightedPair{};
    }

    void examine_pairs(std::uint32_t id) {
        const ForceField& field = system_.force_field;
        const double range = field.range();
        for (std::uint32_t other = 0; other < system_.size(); ++other) {
            const double r = distance(id, other);
            if (other == id || r >= range) continue;
            const WeightedPair weights = weights_of({id, other});
            const bool has_table = field.spline(system_.types[id], system_.types[other]) != nullptr;
            if (weights.lennard_jones != 0 &&
                (has_table || field.pair(system_.types[id], system_.types[other]).acts())) {
                weigh(has_table ? LargestForceTerm::Kind::table : LargestForceTerm::Kind::lennard_jones,
                      has_table ? "tabulated" : "Lennard-Jones", {id, other},
                      weights.lennard_jones * evaluator_.at(id, other, 0, r * r).force_over_r * r);
            }
            const double charges = weights.coulomb * evaluator_.charges(id, other);
            const bool is_singular = r == 0 && weights.coulomb != 0;  // whatever the charges
            if ((charges != 0 || is_singular) && field.coulomb.method != CoulombMethod::none) {
                weigh(LargestForceTerm::Kind::coulomb, "Coulomb", {id, other},
                      evaluator_.coulomb_at(charges, r * r).force_over_r * r);
            }
        }
    }

    /// Finds the force of each term of `list` on atom `id`, by evaluating a system that has only that term.
    template <class Term>
    void examine_terms(std::uint32_t id, std::vector<Term> Topology::*list, std::string_view name) {
        for (const Term& term : system_.topology.*list) {
            if (std::ranges::count(term.atoms, id) == 0) continue;
            one_term_.topology.*list = {term};
            total_.forces[id] = {};
            add_bonded_terms(one_term_, maps_, positions_, total_);
            weigh(LargestForceTerm::Kind::bonded, name, {term.atoms.begin(), term.atoms.end()}, norm(total_.forces[id]),
                  imaging_of(term));
        }
        (one_term_.topology.*list).clear();
    }

    const System& system_;
    const std::vector<Vec3>& positions_;
    TermGeometry geometry_;
    PairEvaluator evaluator_{system_};
    MapTable maps_ = map_table(system_.topology.maps);
    System one_term_;
    Evaluation total_;
    LargestForceTerm strongest_;
};

}  // namespace

LargestForceTerm find_largest_force_term(const System& system, const Box& box, const std::vector<Vec3>& positions,
                                         std::vector<std::uint32_t> suspects, std::int64_t step) {
    for (const VirtualSite& site : system.topology.sites) {
        if (std::ranges::find_first_of(site.atoms, suspects) != site.atoms.end()) suspects.push_back(site.atoms[0]);
    }
    std::optional<System> apart;
    if (system.alchemy) apart = with_solute_apart(system, system.alchemy->couplings().coulomb);
    std::optional<VariableArrays> variables;
    if (system.variables.have_bias()) variables.emplace(system).evaluate(box, positions, step);

    TermSearch term_search(apart ? *apart : system, box, positions);
    for (const std::uint32_t id : suspects) {
        term_search.examine(id);
        if (apart) term_search.examine_soft_cores(system, id);
        if (variables) term_search.examine_biases(*variables, id);
    }
    return term_search.strongest();
}

}  // namespace quadrel::md

#include "md/run/replicas/set_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "md/physics/bonded/restraints.hpp"
#include "md/run/replicas/exchange.hpp"

namespace quadrel::md {
namespace {

/// Refuses the set for what its keys that start so have done to a replica.
[[noreturn]] void blame(const ReplicaPlan& plan, std::string_view starts, const std::string& complaint) {
    Words keys;
    const Place* place = &plan.place;
    for (const ReplicaPlan::Variation& variation : plan.variations) {
        if (!is_one_of(variation.key.substr(0, variation.key.find('.')), starts)) continue;
        if (keys.empty()) place = &variation.place;
        keys.push_back(variation.key);
    }
    place->fail(fmt::format("{} {}", keys.empty() ? "the seed" : "varying " + quote_list(keys, "and"), complaint));
}

/// Null if there is no difference.
const char* difference_in_topology(const System& a, const System& b) {
    const auto differ = [&](auto terms) {
        const auto atoms = [](const auto& term) -> const auto& {
            return term.atoms;
        };
        return !std::ranges::equal(a.topology.*terms, b.topology.*terms, {}, atoms, atoms);
    };
    if (a.size() != b.size()) return "another number of atoms";
    if (differ(&Topology::constraints)) return "other constraints";
    if (differ(&Topology::sites)) return "other virtual sites";
    if (differ(&Topology::bonds) || differ(&Topology::fene_bonds)) return "other bonds";
    if (differ(&Topology::angles) || differ(&Topology::torsions)) return "other angles or torsions";
    return a.topology.exclusions != b.topology.exclusions ? "other exclusions" : nullptr;
}

bool have_like_barostats(const Stage& a, const Stage& b) {
    if (!a.barostat || !b.barostat) return !a.barostat && !b.barostat;
    return a.barostat->coupling == b.barostat->coupling && a.barostat->axes == b.barostat->axes;
}

/// Boxes are exchanged too. So they must be the same, but for what the barostat of every stage is free to change.
bool may_swap_boxes(const RunSpec& first, const RunSpec& replica) {
    const Box& from = first.system.box;
    const Box& to = replica.system.box;
    if (from.periodic != to.periodic) return false;
    if (from.vectors == to.vectors) return true;
    const Vec3 factors = scaling_between(from, to);
    const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-4; };
    const auto is_scaled = [&](Vec3 a, Vec3 b) {
        return norm(Vec3{a.x * factors.x, a.y * factors.y, a.z * factors.z} - b) < 1e-4 * norm(b);
    };
    const auto allows = [&](const Stage& stage) {
        if (!stage.barostat) return stage.minimize.has_value();
        const Coupling coupling = stage.barostat->coupling;
        return stage.barostat->axes == all_axes &&
               (coupling == Coupling::anisotropic || is_close(factors.x, factors.y)) &&
               (coupling != Coupling::isotropic || is_close(factors.x, factors.z));
    };
    return std::ranges::equal(from.vectors, to.vectors, is_scaled) && std::ranges::all_of(first.stages, allows);
}

bool have_same_frozen_atoms(const RunSpec& first, const RunSpec& replica) {
    const std::vector<bool> is_site = first.system.topology.site_flags(first.system.size());
    for (std::size_t id = 0; id < is_site.size() && id < first.state.positions.size(); ++id) {
        const bool is_frozen = first.system.masses[id] == 0 && !is_site[id];
        if (is_frozen && first.state.positions[id] != replica.state.positions[id]) return false;
    }
    return true;
}

void check_for_exchange(const RunSpec& first, const RunSpec& replica, std::size_t number) {
    const ReplicaPlan& plan = *first.replicas;
    const auto refuse = [&](std::string_view starts, std::string_view what) {
        blame(plan, starts, fmt::format("gives replica {} {} than replica 0, so they cannot exchange", number, what));
    };
    const auto in_step = [](const Stage& a, const Stage& b) {
        return a.steps == b.steps && a.minimize.has_value() == b.minimize.has_value();
    };
    if (!std::ranges::equal(first.stages, replica.stages, in_step)) refuse("stage", "other numbers of steps");
    if (!std::ranges::equal(first.stages, replica.stages, have_like_barostats))
        refuse("stage", "another kind of barostat");
    if (first.system.masses != replica.system.masses) refuse("system type", "other masses");
    if (first.system.types != replica.system.types) refuse("system", "other atom types");
    if (!may_swap_boxes(first, replica)) refuse("system", "another box");
    if (!have_same_frozen_atoms(first, replica)) refuse("system", "its frozen atoms in other places");
    const auto moves_cores = [](const ReplicaPlan::Variation& each) { return each.key.starts_with("wall"); };
    if (first.system.diameters != replica.system.diameters ||
        (first.system.has_collisions() && std::ranges::any_of(plan.variations, moves_cores)))
        refuse("system type wall", "other hard cores or walls");
    if (!replica.system.coasting_axes.empty()) plan.place.refuse("exchange with atoms under fix setforce");
    if (replica.system.cores_may_grow)
        plan.place.refuse("exchange of hard cores that are compressed, or under a barostat");
    if (replica.system.has_rough_cores())
        plan.place.refuse("exchange with rough spheres", "their spins are not swapped");
    if (std::ranges::any_of(replica.system.external_forces.walls,
                            [](const Wall& wall) { return wall.amplitude != 0 || wall.kt > 0; }))
        plan.place.refuse("exchange with a shaking or a thermal wall");
    if (replica.system.grains)
        plan.place.refuse("exchange with grains", "they lose energy, and so have no Boltzmann weight");
    for (const auto& [name, every] : {std::pair{"msd", replica.analysis.msd_every},
                                      {"relaxation", replica.analysis.relaxation.every},
                                      {"viscosity", replica.analysis.viscosity_every}}) {
        if (every > 0)
            plan.place.refuse(fmt::format("{} with exchange", name),
                              "an exchange puts other atoms in a replica's place");
    }
    for (const Stage& stage : replica.stages) {
        const Ramp held = held_temperature(stage);
        if (stage.minimize || (held.from >= 0 && held.to > 0)) continue;
        plan.place.fail(
            fmt::format("exchange needs a thermostat above 0 in every stage, and the stage {} of replica {} has none",
                        stage.name, number));
    }
}

/// Those of a `state` have followed its box.
bool have_same_restraints(const System& first, const System& replica) {
    std::vector<Restraint> restraints = replica.topology.restraints;
    if (first.box.vectors != replica.box.vectors && first.box.any_periodic())
        follow_box(replica.box, first.box, restraints);
    return std::ranges::equal(first.topology.restraints, restraints, [&](const Restraint& a, const Restraint& b) {
        return a.atoms == b.atoms && norm(along(a.axes, a.position - b.position)) < 1e-4 * first.units.angstrom;
    });
}

/// The samples of all replicas are pooled, so the start must leave no mark on what they sample.
void check_for_one_free_energy(const RunSpec& first, const RunSpec& replica, std::size_t number) {
    const auto refuse = [&](std::string_view what, std::string_view cure = "") {
        blame(*first.replicas, "system seed",
              fmt::format("gives replica {} {} than replica 0, so their samples cannot make one free energy{}", number,
                          what, cure));
    };
    const System& a = first.system;
    const System& b = replica.system;
    if (a.types != b.types) refuse("other atom types");
    if (!have_same_restraints(a, b))
        refuse("other places for its restraints", R"(; vary "system.state", which leaves those as the input has them)");
    if (!have_same_frozen_atoms(first, replica)) refuse("other places for its frozen atoms");
    const bool frees_box = last_kt(first) == 0 || last_dynamics(first.stages).barostat;
    if (a.box.vectors != b.box.vectors && !frees_box) refuse("another box", "; add a barostat");
    if (!std::ranges::equal(a.variables.list, b.variables.list, {}, &CollectiveVariable::reference,
                            &CollectiveVariable::reference))
        refuse("another reference for an RMSD", "; give that variable a `reference`");
    const auto agree = [](const HarmonicBias& one, const HarmonicBias& other) {
        return one.purpose != HarmonicBias::Purpose::restraint || one.centre == other.centre;
    };
    if (!std::ranges::equal(a.variables.biases, b.variables.biases, agree))
        refuse("another geometry for the restraint of [alchemy]");
    if (!std::ranges::equal(a.alchemy.value_or(Alchemy{}).solute, b.alchemy.value_or(Alchemy{}).solute) ||
        !std::ranges::equal(a.variables.list, b.variables.list, {}, &CollectiveVariable::groups,
                            &CollectiveVariable::groups))
        refuse("other atoms in a selection");
}

}  // namespace

void check_replica(const RunSpec& first, const RunSpec& replica, std::size_t number) {
    if (const char* difference = difference_in_topology(first.system, replica.system)) {
        blame(*first.replicas, "system",
              fmt::format("gives replica {} {} than replica 0, and all must have one topology", number, difference));
    }
    if (first.replicas->are_states || first.replicas->shared_hill_every > 0)
        check_for_one_free_energy(first, replica, number);
    if (first.replicas->exchange_every > 0) check_for_exchange(first, replica, number);
}

bool share_a_potential(const ReplicaPlan& plan) {
    return !plan.have_own_hills && std::ranges::all_of(plan.variations, [](const ReplicaPlan::Variation& variation) {
        const std::string& key = variation.key;
        const bool is_coupling =
            key.find(".thermostat") != std::string::npos || key.find(".barostat") != std::string::npos;
        return is_one_of(key, "temperatures seed system.temperature") || key.starts_with("output.") ||
               (key.starts_with("stage.") && is_coupling);
    });
}

}  // namespace quadrel::md

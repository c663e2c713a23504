#include "md/input/keys/constraint_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/model/molecules.hpp"
#include "md/model/term_geometry.hpp"

namespace quadrel::md {
namespace {

/// Null if there is none. The constraints are in order, each with its lower id first.
const Constraint* find_constraint(const Topology& topology, std::uint32_t a, std::uint32_t b) {
    const AtomIds<2> pair = ordered({a, b});
    const auto found = std::ranges::lower_bound(topology.constraints, pair, {}, &Constraint::atoms);
    return found != topology.constraints.end() && found->atoms == pair ? &*found : nullptr;
}

/// A pair that is constrained already keeps its length.
void add_constraints(Topology& topology, const std::vector<Constraint>& added) {
    std::vector<Constraint>& constraints = topology.constraints;
    for (const auto& [atoms, length] : added) constraints.push_back({ordered(atoms), length});
    std::ranges::stable_sort(constraints, {}, &Constraint::atoms);
    const auto is_same_pair = [](const Constraint& a, const Constraint& b) { return a.atoms == b.atoms; };
    constraints.erase(std::unique(constraints.begin(), constraints.end(), is_same_pair), constraints.end());
}

/// Those to a hydrogen, or all.
void constrain_bonds(const Setting& choice, bool takes_all, const Hydrogens& hydrogens, Structure& structure) {
    const std::vector<bool> is_site = structure.topology.site_flags(structure.size());
    const std::vector<AtomIds<2>> chemical = chemical_bonds(structure.topology);
    const TermGeometry geometry(structure.topology, structure.box, structure.positions);
    std::vector<Constraint> added;
    for (const HarmonicBond& bond : structure.topology.bonds) {
        const auto [a, b] = bond.atoms;
        if (is_site[a] || is_site[b] || !(takes_all || hydrogens.is_hydrogen[a] || hydrogens.is_hydrogen[b])) continue;
        const bool is_urey_bradley = !std::ranges::binary_search(chemical, ordered(bond.atoms));
        if (is_urey_bradley && !hydrogens.is_water[a]) continue;
        if (bond.length <= 0) {
            choice.fail(fmt::format("cannot hold the bond between {} and {}, whose length is {}",
                                    structure.labels.describe(a), structure.labels.describe(b), bond.length));
        }
        if (bond.imaging == Imaging::own_box &&
            geometry.between(a, b, bond.imaging) != geometry.between(a, b, Imaging::nearest)) {
            choice.fail(
                fmt::format("cannot hold the bond between {} and {}, which crosses a face of a box that only the "
                            "bonded forces have",
                            structure.labels.describe(a), structure.labels.describe(b)));
        }
        added.push_back({bond.atoms, bond.length});
    }
    add_constraints(structure.topology, added);
}

void make_water_rigid(const Setting& choice, const Hydrogens& hydrogens, Structure& structure) {
    Topology& topology = structure.topology;
    std::vector<Constraint> added;
    for (const HarmonicAngle& angle : topology.angles) {
        const auto [a, apex, b] = angle.atoms;
        if (!hydrogens.is_water[apex] || hydrogens.is_hydrogen[apex]) continue;
        const Constraint* first = find_constraint(topology, apex, a);
        const Constraint* second = find_constraint(topology, apex, b);
        if (first != nullptr && second != nullptr) {
            added.push_back({{a, b}, third_side(first->length, second->length, angle.angle)});
        }
    }
    add_constraints(topology, added);

    std::vector<int> links(structure.size());
    for (const Constraint& constraint : topology.constraints) {
        for (const std::uint32_t id : constraint.atoms) ++links[id];
    }
    for (const auto& [heavy, light] : hydrogens.bonds) {
        if (!hydrogens.is_water[heavy] || links[light] == 2) continue;
        choice.fail(fmt::format("cannot make the water of {} rigid: it needs harmonic bonds, and a harmonic angle",
                                structure.labels.describe(heavy)));
    }
}

/// Only if a term is left to hold each pair.
void release_constraints(const Setting& choice, Structure& structure) {
    Topology& topology = structure.topology;
    if (topology.constraints.empty()) return;
    std::vector<AtomIds<2>> held;
    for (const HarmonicBond& bond : topology.bonds) {
        if (bond.stiffness != 0) held.push_back(ordered(bond.atoms));
    }
    for (const FeneBond& bond : topology.fene_bonds) held.push_back(ordered(bond.atoms));
    for (const HarmonicAngle& angle : topology.angles) {
        if (angle.stiffness != 0) held.push_back(ordered({angle.atoms[0], angle.atoms[2]}));
    }
    sort_and_drop_repeats(held);
    for (const Constraint& constraint : topology.constraints) {
        if (std::ranges::binary_search(held, constraint.atoms)) continue;
        choice.fail(fmt::format(
            R"(cannot be "none": the system's file constrains {} and {}, and has no bond or angle to hold them )"
            "instead; leave the key out",
            structure.labels.describe(constraint.atoms[0]), structure.labels.describe(constraint.atoms[1])));
    }
    topology.constraints.clear();
}

void drop_constrained_terms(Topology& topology) {
    const auto is_fixed = [&](std::uint32_t a, std::uint32_t b) { return find_constraint(topology, a, b) != nullptr; };
    const auto is_fixed_bond = [&](const auto& bond) { return is_fixed(bond.atoms[0], bond.atoms[1]); };
    const auto is_fixed_angle = [&](const auto& angle) {
        const auto [a, b, c] = angle.atoms;
        return is_fixed(a, b) && is_fixed(b, c) && is_fixed(a, c);
    };
    std::erase_if(topology.bonds, is_fixed_bond);
    std::erase_if(topology.fene_bonds, is_fixed_bond);
    std::erase_if(topology.urey_bradleys, is_fixed_bond);
    std::erase_if(topology.angles, is_fixed_angle);
    std::erase_if(topology.cosine_angles, is_fixed_angle);
}

}  // namespace

std::string read_constraint_choice(const Setting& choice) {
    return choice.choice("none h-bonds all-bonds", "h-angles all-angles");
}

void choose_constraints(const Setting& system, const Hydrogens& hydrogens, Structure& structure) {
    const Setting* choice = system.find("constraints");
    if (choice == nullptr) {
        if (structure.constraints_replace_terms) drop_constrained_terms(structure.topology);
        return;
    }
    const std::string name = read_constraint_choice(*choice);
    if (structure.has_chosen_constraints) return;
    if (name == "none") {
        release_constraints(*choice, structure);
    } else {
        if (name == "h-bonds" && hydrogens.bonds.empty())
            structure.notes.push_back(choice->place().say("no bond is to a hydrogen"));
        if (name == "all-bonds" && !structure.topology.fene_bonds.empty())
            choice->fail("cannot hold a FENE bond, which has no length of its own");
        constrain_bonds(*choice, name == "all-bonds", hydrogens, structure);
        make_water_rigid(*choice, hydrogens, structure);
        drop_constrained_terms(structure.topology);
    }
}

}  // namespace quadrel::md

#include "md/io/lammps/bonded/shake.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// LAMMPS's own margin for a mass to match.
constexpr double mass_margin = 0.1;

double rest_of(const TermTable& table, const TermRow& row, const Place& place) {
    if (const std::optional<double>& rest = table.type_of(row).rest) return *rest;
    place.fail(fmt::format("fix shake cannot hold {} type {}, whose style states no value at rest", table.kind().name,
                           row.type + 1));
}

std::vector<Constraint> held_bonds(const Stated<Shake>& stated, const TermTable& bonds, const Structure& structure) {
    const Shake& shake = stated.value;
    const auto is_listed = [&](std::uint32_t id) {
        const double mass = structure.species[structure.types[id]].mass.value_or(0);
        const auto nearest = shake.masses.lower_bound(mass - mass_margin);
        return shake.atom_types.contains(structure.types[id]) ||
               (nearest != shake.masses.end() && *nearest <= mass + mass_margin);
    };
    std::vector<Constraint> held;
    for (const TermRow& row : bonds.rows()) {
        const std::uint32_t a = row.atoms[0];
        const std::uint32_t b = row.atoms[1];
        if (shake.group[a] && shake.group[b] && (shake.bond_types.contains(row.type) || is_listed(a) || is_listed(b))) {
            held.push_back({{a, b}, rest_of(bonds, row, stated.place)});
        }
    }
    return held;
}

}  // namespace

Shake parse_shake(std::span<const std::string_view> words, std::vector<bool> group, const LammpsMolecules& molecules,
                  const Structure& structure, const LammpsUnits& units, const Place& place) {
    constexpr std::size_t solver_settings = 3;
    if (words.size() < solver_settings + 2 || !is_one_of(words[solver_settings], "b a t m")) {
        place.fail("fix shake takes three numbers, and then lists that start with b, a, t or m");
    }
    Shake shake;
    shake.group = std::move(group);
    std::string_view list;
    for (const std::string_view word : words.subspan(solver_settings)) {
        if (word == "mol") place.refuse("fix shake with a molecule template");
        if (is_one_of(word, "b a t m kbond")) {
            list = word;
            continue;
        }
        if (list == "b") shake.bond_types.insert(molecules.bonds().require_type(word, place));
        if (list == "a") shake.angle_types.insert(molecules.angles().require_type(word, place));
        if (list == "t") shake.atom_types.insert(require_lammps_type(word, structure.species, place));
        if (list == "m") shake.masses.insert(units.mass * parse_lammps_mass(word, place));
    }
    return shake;
}

void add_constraints(const Stated<Shake>& shake, const LammpsMolecules& molecules, Structure& structure) {
    std::vector<Constraint>& constraints = structure.topology.constraints;
    constraints = held_bonds(shake, molecules.bonds(), structure);
    structure.constraints_replace_terms = true;
    if (constraints.empty()) structure.notes.push_back(shake.place.say("this fix holds no bond"));

    // As in LAMMPS, an angle is held only where its two bonds are the whole cluster.
    std::vector<int> links(structure.size());
    std::vector<const Constraint*> link_of(structure.size());
    for (const Constraint& constraint : constraints) {
        for (const std::uint32_t id : constraint.atoms) {
            ++links[id];
            link_of[id] = &constraint;
        }
    }
    std::vector<Constraint> bases;
    for (const TermRow& row : molecules.angles().rows()) {
        const auto [a, apex, b, unused] = row.atoms;
        const auto is_leg = [&](std::uint32_t end) {
            return links[end] == 1 && ordered(link_of[end]->atoms) == ordered({end, row.atoms[1]});
        };
        if (!shake.value.angle_types.contains(row.type) || links[apex] != 2 || !is_leg(a) || !is_leg(b)) continue;
        const double angle = rest_of(molecules.angles(), row, shake.place);
        bases.push_back({{a, b}, third_side(link_of[a]->length, link_of[b]->length, angle)});
    }
    constraints.insert(constraints.end(), bases.begin(), bases.end());
}

}  // namespace quadrel::md

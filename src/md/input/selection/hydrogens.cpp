#include "md/input/selection/hydrogens.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

constexpr int hydrogen_element = 1;
constexpr int oxygen_element = 8;

// In amu. A Drude particle is lighter, and no atom with one or two bonds gives so much away.
constexpr double lightest_hydrogen = 0.9;
constexpr double heaviest_hydrogen = 4.1;

}  // namespace

Hydrogens::Hydrogens(const Structure& structure, const Units& units)
    : is_hydrogen(structure.size()), is_water(structure.size()) {
    const auto element = [&](std::uint32_t id) {
        return structure.labels.atoms.empty() ? 0 : structure.labels.atoms[id].atomic_number;
    };
    const std::vector<bool> is_site = structure.topology.site_flags(structure.size());
    std::vector<AtomIds<2>> pairs = chemical_bonds(structure.topology);
    std::erase_if(pairs, [&](const AtomIds<2>& pair) { return is_site[pair[0]] || is_site[pair[1]]; });

    std::vector<int> partners(structure.size());
    for (const AtomIds<2>& pair : pairs) {
        for (const std::uint32_t id : pair) ++partners[id];
    }
    for (std::uint32_t id = 0; id < structure.size(); ++id) {
        const double mass = structure.masses[id];
        const bool is_light = units == md_units && mass > lightest_hydrogen && mass < heaviest_hydrogen;
        const bool is_at_an_end = partners[id] == 1 || partners[id] == 2;  // Amber bonds the two of a water
        is_hydrogen[id] = element(id) > 0 ? element(id) == hydrogen_element : is_light && is_at_an_end;
    }

    std::vector<int> hydrogens_on(structure.size());
    for (const auto& [a, b] : pairs) {
        if (is_hydrogen[a] == is_hydrogen[b]) continue;
        bonds.push_back(is_hydrogen[b] ? AtomIds<2>{a, b} : AtomIds<2>{b, a});
        ++hydrogens_on[bonds.back()[0]];
    }
    for (const auto& [heavy, light] : bonds) {
        const bool may_be_oxygen = element(heavy) == oxygen_element || element(heavy) == 0;
        if (may_be_oxygen && partners[heavy] == 2 && hydrogens_on[heavy] == 2) is_water[heavy] = is_water[light] = true;
    }
    for (const VirtualSite& site : structure.topology.sites) is_water[site.atoms[0]] = is_water[site.atoms[1]];
}

void repartition_masses(const Setting& setting, const Hydrogens& hydrogens, Structure& structure) {
    const double wanted = setting.positive();
    if (hydrogens.bonds.empty()) setting.fail("needs bonds to hydrogen, and the system has none");

    std::vector<double>& masses = structure.masses;
    std::vector<bool> keeps_mass(structure.size());
    for (std::size_t id = 0; id < structure.size(); ++id) keeps_mass[id] = masses[id] == 0;
    for (const Constraint& constraint : structure.topology.constraints) {
        const auto [a, b] = constraint.atoms;
        if (hydrogens.is_water[a] && hydrogens.is_hydrogen[a] && hydrogens.is_hydrogen[b]) {
            keeps_mass[a] = keeps_mass[b] = true;
        }
    }
    for (const auto& [heavy, light] : hydrogens.bonds) {
        if (keeps_mass[heavy] || keeps_mass[light]) continue;
        masses[heavy] -= wanted - masses[light];
        masses[light] = wanted;
    }
    for (const auto& [heavy, light] : hydrogens.bonds) {
        if (keeps_mass[heavy] || masses[heavy] > 0) continue;
        setting.fail(fmt::format("is too large: it leaves {} with a mass of {:.4g}", structure.labels.describe(heavy),
                                 masses[heavy]));
    }
}

}  // namespace quadrel::md

#include "md/io/gromacs/molecule_terms.hpp"

#include <algorithm>
#include <cmath>

#include "md/io/common/term_forms.hpp"
#include "md/io/gromacs/sites.hpp"

namespace quadrel::md::gromacs {

namespace {

/// GROMACS knows a hydrogen by the first letter of its name.
void turn_bonds_into_constraints(MoleculeType& molecule, const std::string& choice) {
    const auto is_hydrogen = [&](std::uint32_t id) {
        return lower_case(molecule.labels.atoms[id].name).starts_with('h');
    };
    for (Interaction& item : molecule.interactions) {
        if (choice == "none" || (item.form != Form::bond && item.form != Form::quartic_bond)) continue;
        if (choice == "all-bonds" || is_hydrogen(item.atoms[0]) || is_hydrogen(item.atoms[1]))
            item.form = Form::constraint;
    }
}

std::vector<AtomIds<2>> chemical_bonds_of(const MoleculeType& molecule) {
    std::vector<AtomIds<2>> bonds;
    for (const Interaction& item : molecule.interactions) {
        if (item.form <= Form::connection || item.form == Form::constraint)
            bonds.push_back({item.atoms[0], item.atoms[1]});
    }
    return bonds;
}

void repartition_masses(MoleculeType& molecule, const std::vector<AtomIds<2>>& bonds, double least_mass) {
    const std::vector<double> before = molecule.masses;
    std::vector<int> partners(molecule.size());
    for (const AtomIds<2>& bond : bonds) {
        for (const auto& [light, heavy] : {bond, AtomIds<2>{bond[1], bond[0]}}) {
            if (before[light] == 0 || before[light] >= least_mass || before[heavy] == 0) continue;
            molecule.masses[heavy] -= least_mass - before[light];
            molecule.masses[light] = least_mass;
            if (++partners[light] > 1 || molecule.masses[heavy] < least_mass)
                throw LineFault("mass-repartition-factor needs one bond from atom {} to an atom with mass to spare",
                                light + 1);
        }
    }
}

/// GROMACS has a force constant for each axis. Axes that share one share a restraint here.
void add_position_restraints(std::uint32_t atom, const Parameters& constants, Topology& topology) {
    Axes done = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Axes axes = 0;
        for (std::size_t other = 0; other < 3; ++other)
            axes |= constants.at(other) == constants.at(axis) ? 1U << other : 0;
        if (constants.at(axis) != 0 && (done & axes) == 0)
            topology.restraints.push_back(
                {.atoms = {atom}, .stiffness = constants.at(axis), .position = {}, .axes = axes});
        done |= axes;
    }
}

/// The geometries 1 to 8 are a sphere, a cylinder along z, layers across x, y and z, and cylinders along those.
void add_flat_bottom_restraint(std::uint32_t atom, const Parameters& p, Topology& topology) {
    constexpr std::array<Axes, 8> geometries{all_axes, x_axis | y_axis, x_axis,          y_axis,
                                             z_axis,   y_axis | z_axis, x_axis | z_axis, x_axis | y_axis};
    if (p[0] < 1 || p[0] > 8) throw LineFault("the geometry of a flat-bottomed restraint must be from 1 to 8");
    if (p[1] < 0)
        throw LineFault::unsupported("a flat-bottomed restraint with a negative radius, which keeps its atom out,");
    topology.restraints.push_back({.atoms = {atom},
                                   .stiffness = p[2],
                                   .position = {},
                                   .axes = geometries.at(static_cast<std::size_t>(p[0]) - 1),
                                   .flat_bottom = p[1]});
}

void add_term(const Interaction& item, std::size_t atoms, Topology& topology) {
    const auto [i, j, k, l, m] = item.atoms;
    const Parameters& p = item.parameters;
    const double angle = radians_per_degree * p[0];
    const double cosine = std::cos(angle);
    switch (item.form) {
        case Form::bond:
        case Form::quartic_bond:
        case Form::connection:
        case Form::spring:
            return topology.bonds.push_back({{i, j},
                                             p[1],
                                             p[0],
                                             Imaging::nearest,
                                             item.form == Form::quartic_bond,
                                             item.form <= Form::quartic_bond});
        case Form::pair:
        case Form::charged_pair:
            return topology.scaled_pairs.push_back({{i, j}, p[0], p[1], p[2], Imaging::nearest, false});
        case Form::constraint:
        case Form::loose_constraint:
            return topology.constraints.push_back({{i, j}, p[0]});
        case Form::settle:
            if (i + 2 >= atoms) throw LineFault("[ settles ] names the oxygen, and needs two hydrogens after it");
            topology.constraints.insert(topology.constraints.end(),
                                        {{{i, i + 1}, p[0]}, {{i, i + 2}, p[0]}, {{i + 1, i + 2}, p[1]}});
            return;
        case Form::urey_bradley:
            if (p[3] != 0) topology.bonds.push_back({{i, k}, p[3], p[2], Imaging::nearest, false, false});
            [[fallthrough]];
        case Form::angle:
            return topology.angles.push_back({{i, j, k}, p[1], angle});
        case Form::cosine_angle:
        case Form::restricted_angle:  // both have k / 2 (cos(theta) - cos(angle))^2
            return topology.cosine_angles.push_back({{i, j, k},
                                                     {p[1] / 2 * cosine * cosine, -p[1] * cosine, p[1] / 2},
                                                     item.form == Form::restricted_angle});
        case Form::dihedral:
        case Form::periodic_improper:
            if (p[1] != 0)
                topology.torsions.push_back(
                    {{i, j, k, l}, p[1], static_cast<int>(std::abs(p[2])), p[2] < 0 ? -angle : angle});
            return;
        case Form::improper:
            return topology.impropers.push_back({{i, j, k, l}, p[1], angle});
        case Form::ryckaert_bellemans:
            return add_ryckaert_bellemans({i, j, k, l}, p, Imaging::nearest, topology.torsions);
        case Form::fourier:  // the sum of c_n / 2 (1 + cos(n phi)), with a minus before the even cosines
            for (int n = 1; n <= 4; ++n) {
                if (p.at(n - 1) != 0)
                    topology.torsions.push_back({{i, j, k, l}, p.at(n - 1) / 2, n, n % 2 == 0 ? std::numbers::pi : 0});
            }
            return;
        case Form::map:
            return topology.torsion_pairs.push_back({{i, j, k, l, j, k, l, m}, static_cast<std::uint32_t>(p[0])});
        case Form::position_restraint:
            return add_position_restraints(i, p, topology);
        case Form::flat_bottom_restraint:
            return add_flat_bottom_restraint(i, p, topology);
        case Form::dihedral_restraint:
            return topology.dihedral_restraints.push_back(
                {{i, j, k, l}, p[2], angle - radians_per_degree * p[1], angle + radians_per_degree * p[1]});
        default:
            return topology.sites.push_back(site_from(item));
    }
}

/// An atom without mass would be frozen here, which is never what the file means.
void check_masses(const MoleculeType& molecule, const Topology& topology) {
    const std::vector<bool> is_site = topology.site_flags(molecule.size());
    for (std::uint32_t id = 0; id < molecule.size(); ++id) {
        if (is_site[id] == (molecule.masses[id] == 0)) continue;
        throw LineFault(
            "{} {}", molecule.labels.describe(id),
            is_site[id] ? "is a virtual site, so its mass must be 0" : "has no mass, and is no virtual site");
    }
}

}  // namespace

Topology make_terms(MoleculeType& molecule, const TypeTables& tables, const MoleculeRules& rules) {
    Topology topology;
    topology.exclusions = molecule.exclusions;
    const std::vector<AtomIds<2>> bonds = chemical_bonds_of(molecule);
    for (const std::vector<AtomIds<2>>& pairs : pairs_by_bonds(bonds, molecule.size(), molecule.excluded_bonds))
        topology.exclusions.insert(topology.exclusions.end(), pairs.begin(), pairs.end());

    turn_bonds_into_constraints(molecule, rules.constraints);
    derive_site_parameters(molecule, tables);
    drop_terms_fixed_by_sites(molecule);
    topology.sites = molecule.centres;
    for (const Interaction& item : std::exchange(molecule.interactions, {})) add_term(item, molecule.size(), topology);
    if (molecule.is_whole_system) return topology;
    check_masses(molecule, topology);
    repartition_masses(molecule, bonds, rules.least_mass);
    return topology;
}

}  // namespace quadrel::md::gromacs

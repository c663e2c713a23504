#include "md/input/checks/topology_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "md/input/builders/nested_sites.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

template <class... Reals>
bool finite(Reals... values) {
    return (std::isfinite(values) && ...);
}

class TopologyCheck {
public:
    TopologyCheck(const Structure& structure, const Place& file) : structure_(structure), file_(file) {}

    void run() const {
        check_labels();
        const Topology& topology = structure_.topology;
        for (const CorrectionMap& map : topology.maps) {
            const bool is_square = map.size >= 3 && map.energies.size() == map.size * map.size;
            if (!is_square || !std::ranges::all_of(map.energies, finite<double>)) {
                file_.fail("a CMAP needs a square grid of finite energies, at least 3 by 3");
            }
        }
        Topology::for_each_list(topology, [&](const auto& terms) {
            for (const auto& term : terms) check(term);
        });
        for (const AtomIds<2>& pair : topology.exclusions) require_atoms("exclusion", pair);
        check_sites();
    }

private:
    void check(const HarmonicBond& t) const { require("bond", t.atoms, finite(t.stiffness, t.length)); }
    void check(const HarmonicAngle& t) const { require("angle", t.atoms, finite(t.stiffness, t.angle)); }
    void check(const HarmonicTorsion& t) const { require("improper", t.atoms, finite(t.stiffness, t.angle)); }
    void check(const WeightedPair& t) const { require("pair", t.atoms, finite(t.lennard_jones, t.coulomb)); }
    void check(const Constraint& t) const { require("constraint", t.atoms, finite(t.length) && t.length > 0); }
    void check(const Restraint& t) const {
        require("restraint", t.atoms, finite(t.stiffness) && is_finite(t.position));
    }
    template <std::size_t count>
    void check(const InternalRestraint<count>& t) const {
        require("restraint", t.atoms, finite(t.stiffness, t.lower) && t.lower <= t.upper);
    }
    void check(const FeneBond& t) const {
        require("FENE bond", t.atoms, finite(t.stiffness, t.r0, t.epsilon, t.sigma) && t.r0 > 0);
    }
    void check(const CosineAngle& t) const {
        require("angle", t.atoms, std::ranges::all_of(t.coefficients, finite<double>));
    }
    void check(const PeriodicTorsion& t) const {
        require("torsion", t.atoms,
                finite(t.amplitude, t.phase) && t.periodicity >= 0 && t.periodicity <= max_periodicity);
    }
    void check(const ScaledPair& t) const {
        require("1-4 pair", t.atoms, finite(t.repulsion, t.attraction, t.charge_product));
    }
    void check(const TorsionPair& t) const {
        const bool has_map = t.map < structure_.topology.maps.size();
        require("CMAP torsion", std::span(t.atoms).first<4>(), has_map);
        require("CMAP torsion", std::span(t.atoms).last<4>(), has_map);
    }
    void check(const VirtualSite& t) const {
        const auto is_sound = [](const VirtualSite::Weights& w) { return finite(w.origin, w.b, w.c); };
        require("virtual site", t.atoms,
                finite(t.across) && is_finite(t.local) && std::ranges::all_of(t.weights, is_sound));
    }

    void require_atoms(std::string_view term, std::span<const std::uint32_t> ids) const {
        for (const std::uint64_t id : ids) {
            if (id < structure_.size()) continue;
            file_.fail(fmt::format("one {} names atom {}, counting from 1, but there are only {}", term, id + 1,
                                   structure_.size()));
        }
    }

    void require(std::string_view term, std::span<const std::uint32_t> ids, bool has_sound_numbers) const {
        require_atoms(term, ids);
        for (const std::uint32_t id : ids) {
            if (std::ranges::count(ids, id) > 1) fail(term, ids, "names an atom twice");
        }
        if (!has_sound_numbers) fail(term, ids, "has a parameter that is out of range");
    }

    [[noreturn]] void fail(std::string_view term, std::span<const std::uint32_t> ids, std::string_view fault) const {
        std::vector<std::string> names;
        for (const std::uint32_t id : ids) names.push_back(structure_.labels.describe(id));
        file_.fail(fmt::format("the {} of {} {}", term, fmt::join(names, ", "), fault));
    }

    void check_labels() const {
        const Labels& labels = structure_.labels;
        const auto has_residue = [&](const AtomLabel& atom) { return atom.residue < labels.residues.size(); };
        if (labels.atoms.empty()) return;
        if (labels.atoms.size() != structure_.size() || !std::ranges::all_of(labels.atoms, has_residue)) {
            file_.fail("the names of atoms and residues do not cover the atoms");
        }
    }

    void check_sites() const {
        const Topology& topology = structure_.topology;
        std::vector<bool> is_site(structure_.size());
        const auto names_site = [&](std::span<const std::uint32_t> ids) {
            return std::ranges::any_of(ids, [&](std::uint32_t id) { return is_site[id]; });
        };
        for (const VirtualSite& site : topology.sites) {
            if (is_site[site.atoms[0]]) fail("virtual site", site.atoms, "is defined twice");
            is_site[site.atoms[0]] = true;
        }
        for (const Constraint& constraint : topology.constraints) {
            if (names_site(constraint.atoms)) fail("constraint", constraint.atoms, "holds a virtual site");
        }
    }

    const Structure& structure_;
    const Place& file_;
};

void tidy_pairs(std::vector<AtomIds<2>>& pairs) {
    std::erase_if(pairs, [](const AtomIds<2>& pair) { return pair[0] == pair[1]; });
    for (AtomIds<2>& pair : pairs) pair = ordered(pair);
    sort_and_drop_repeats(pairs);
}

void tidy_exclusions(Topology& topology) {
    std::vector<AtomIds<2>>& exclusions = topology.exclusions;
    for (const ScaledPair& pair : topology.scaled_pairs) {
        if (pair.excludes) exclusions.push_back(pair.atoms);
    }
    for (const WeightedPair& pair : topology.weighted_pairs) exclusions.push_back(pair.atoms);
    tidy_pairs(exclusions);
    tidy_pairs(topology.non_periodic_exclusions);
}

void tidy_constraints(Structure& structure, const Place& file) {
    std::vector<Constraint>& constraints = structure.topology.constraints;
    for (Constraint& constraint : constraints) constraint.atoms = ordered(constraint.atoms);
    std::ranges::sort(constraints, {}, &Constraint::atoms);
    const auto is_repeat = [&](const Constraint& a, const Constraint& b) {
        if (a.atoms == b.atoms && a.length != b.length) {
            file.fail(fmt::format("{} and {} are constrained to two lengths, {} and {}",
                                  structure.labels.describe(a.atoms[0]), structure.labels.describe(a.atoms[1]),
                                  a.length, b.length));
        }
        return a.atoms == b.atoms;
    };
    constraints.erase(std::unique(constraints.begin(), constraints.end(), is_repeat), constraints.end());
}

void check_combination(const System& system, const Place& place) {
    const Topology& topology = system.topology;
    if (system.has_collisions()) {
        if (!topology.constraints.empty()) place.refuse("a constraint beside hard cores or hard walls");
        if (!topology.sites.empty()) place.refuse("a virtual site beside hard cores or hard walls");
        if (system.frozen_count() > 0) place.refuse("a frozen atom beside hard cores or hard walls");
    }
    const auto coasts = [&](std::uint32_t id) { return system.forced_axes(id) != all_axes; };
    if (!system.coasting_axes.empty() && system.has_collisions())
        place.refuse("fix setforce beside hard cores or hard walls");
    for (const Constraint& constraint : topology.constraints) {
        if (std::ranges::any_of(constraint.atoms, coasts))
            place.refuse("fix setforce on a moving atom that has a constraint");
    }
    if (system.dimensions == 3) return;
    if (!topology.torsions.empty() || !topology.impropers.empty() || !topology.torsion_pairs.empty() ||
        !topology.dihedral_restraints.empty()) {
        place.refuse("a torsion in two dimensions");
    }
    if (!topology.sites.empty()) place.refuse("a virtual site in two dimensions");
}

/// An atom that is free along some axes wanders through the periodic faces there. Its offset along the others is only
/// defined if the box vectors by which it is then put back have no part along them.
void check_restrained_axes(const System& system, const Place& place) {
    for (const Restraint& restraint : system.topology.restraints) {
        const Box& box = restraint.imaging == Imaging::own_box ? system.topology.own_box : system.box;
        if (restraint.axes == all_axes || restraint.imaging == Imaging::none || !box.any_periodic()) continue;
        const auto has_part = [&](Vec3 vector) { return norm(along(restraint.axes, vector)) > 1e-9 * norm(vector); };
        if (std::ranges::count_if(box.vectors, has_part) == std::popcount(restraint.axes)) continue;
        place.refuse(fmt::format(R"(a restraint with axes = "{}" in a box that is tilted across them)",
                                 letters_of(restraint.axes)),
                     "an atom's periodic images lie at different places along those axes; restrain all three");
    }
}

/// The pressure takes a network as one particle, so it must have a centre.
void require_finite(const ConstraintNetwork& network, const System& system, std::span<const Vec3> positions) {
    const Images images(system.box);
    const std::vector<Vec3> whole = whole_positions(network, images, positions);
    for (const auto& [ends, length] : network.links) {
        if (images.laps_in(whole[ends[1]] - whole[ends[0]]) == Vec3{}) continue;
        throw InputError(
            fmt::format("the constraints on {} join it to its own periodic image, which is not supported; "
                        R"(take constraints = "h-bonds")",
                        system.labels.describe(network.atoms[ends[0]])));
    }
}

void check_constraints(const System& system, std::span<const Vec3> positions, const Place& place) {
    const double longest = system.box.narrowest_period() / 2;
    std::vector<int> anchors(system.size());
    for (const auto& [atoms, length] : system.topology.constraints) {
        if (length >= longest) {
            place.fail(fmt::format("the constraint between {} and {} is over half the box, with a length of {}",
                                   system.labels.describe(atoms[0]), system.labels.describe(atoms[1]), length));
        }
        for (const auto& [own, other] : {atoms, AtomIds<2>{atoms[1], atoms[0]}}) {
            if (system.masses[other] > 0 || ++anchors[own] < system.dimensions) continue;
            place.fail(fmt::format("{} cannot move, since constraints tie it to {} frozen atoms; freeze it too",
                                   system.labels.describe(own), system.dimensions));
        }
    }
    try {
        find_constraint_groups(system);
        for (const ConstraintNetwork& network : find_constraint_networks(system))
            require_finite(network, system, positions);
    } catch (const InputError& error) {
        place.fail(error.what());
    }
}

}  // namespace

void settle_topology(Structure& structure, const Place& file) {
    TopologyCheck(structure, file).run();
    build_sites_on_atoms(structure, file);
    tidy_exclusions(structure.topology);
    tidy_constraints(structure, file);
}

void check_molecules(const System& system, std::span<const Vec3> positions, const Place& place) {
    for (const VirtualSite& site : system.topology.sites) {
        if (system.masses[site.atoms[0]] == 0) continue;
        place.fail(fmt::format("{} is a virtual site, so its mass must be 0", system.labels.describe(site.atoms[0])));
    }
    check_combination(system, place);
    check_constraints(system, positions, place);
    check_restrained_axes(system, place);

    const Images images(system.box);
    for (const FeneBond& bond : system.topology.fene_bonds) {
        const double length = norm(images.nearest(positions[bond.atoms[1]] - positions[bond.atoms[0]]));
        if (length < bond.r0) continue;
        place.fail(fmt::format("the FENE bond between {} and {} is {:.6g} long, and its energy is infinite from {}",
                               system.labels.describe(bond.atoms[0]), system.labels.describe(bond.atoms[1]), length,
                               bond.r0));
    }
}

}  // namespace quadrel::md

#include "md/input/builders/term_imaging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/input/builders/short_bonds.hpp"
#include "md/model/molecules.hpp"
#include "md/model/term_geometry.hpp"

namespace quadrel::md {
namespace {

/// Engines keep a virtual site at the image where it starts, so it must start beside its parents.
void bring_sites_to_parents(const Topology& topology, const Box& box, std::vector<Vec3>& positions) {
    const Images images(box);
    for (const VirtualSite& site : topology.sites) {
        positions[site.atoms[0]] -= images.laps_in(positions[site.atoms[0]] - positions[site.atoms[1]]);
    }
}

/// A site is placed from the nearest images of its parents, and OpenMM places it from their unwrapped positions.
void refuse_far_parents(const Structure& structure, const ShortBonds& bonds, const Place& source) {
    for (const VirtualSite& site : structure.topology.sites) {
        const auto is_near = [&](std::uint32_t parent) { return bonds.joins_nearest_images(site.atoms[1], parent); };
        if (std::ranges::all_of(site.parents(), is_near)) continue;
        source.refuse(fmt::format("a virtual site whose parents are over half the box apart, such as {},",
                                  structure.labels.describe(site.atoms[0])));
    }
}

/// A restraint takes the nearest image if it is too stiff to let its atom go half the box, or if the file has wrapped
/// the restrained atoms away from it. Wrapping moves many atoms at once, so their strain is judged as one.
void choose_for_restraints(Structure& structure, const Place& source) {
    const Images images(structure.box);
    const double half_box = structure.box.narrowest_period() / 2;
    std::vector<Restraint*> wrapped;
    double strain = 0;
    for (Restraint& restraint : structure.topology.restraints) {
        const Vec3 offset = along(restraint.axes, structure.positions[restraint.atoms[0]] - restraint.position);
        if (restraint.imaging != Imaging::none || norm(images.nearest(offset)) > half_box / 2) continue;
        if (images.laps_in(offset) != Vec3{}) {
            wrapped.push_back(&restraint);
            strain += spring_energy(restraint.stiffness, std::max(0.0, norm(offset) - restraint.flat_bottom));
        } else if (spring_energy(restraint.stiffness, std::max(0.0, half_box - restraint.flat_bottom)) >
                   breaking_energy) {
            restraint.imaging = Imaging::nearest;
        }
    }
    if (strain < implausible_energy) return;
    for (Restraint* restraint : wrapped) restraint->imaging = Imaging::nearest;
    structure.notes.push_back(source.say(fmt::format(
        "{} restrained atoms have been wrapped away from their restraints, and are held to the nearest images of those",
        wrapped.size())));
}

/// Of every atom, such that the molecules are whole, and non-periodic terms between molecules are as the file has them.
/// The atom of a non-periodic restraint stays where it is, if it can.
std::vector<Vec3> find_laps(const Topology& topology, const ShortBonds& bonds, std::size_t atoms) {
    LapForest forest = bonds.whole_molecules();
    for (const auto& [a, b] : non_periodic_links(topology)) forest.join(a, b, {});

    std::vector<std::optional<Vec3>> origins(atoms);  // by root: the laps of the atom that stays
    const auto settle = [&](std::uint32_t id) {
        const auto [root, laps] = forest.find(id);
        if (!origins[root]) origins[root] = laps;
        return laps - *origins[root];
    };
    for (const Restraint& restraint : topology.restraints) {
        if (restraint.imaging == Imaging::none) settle(restraint.atoms[0]);
    }
    std::vector<Vec3> laps(atoms);
    for (std::uint32_t id = 0; id < atoms; ++id) laps[id] = settle(id);
    for (const VirtualSite& site : topology.sites) laps[site.atoms[0]] = laps[site.atoms[1]];
    return laps;
}

}  // namespace

void choose_imaging(Structure& structure, const Place& source) {
    Topology& topology = structure.topology;
    topology.laps.clear();
    if (!structure.box.any_periodic() || (!topology.has_non_periodic_terms() && topology.sites.empty())) return;

    const ShortBonds bonds(topology, structure.box, structure.positions);
    if (structure.places_sites_unwrapped) refuse_far_parents(structure, bonds, source);
    if (bonds.split_count() > 0) {
        structure.notes.push_back(source.say(fmt::format(
            "molecules are split across the faces of the box, at {} bonds, and count as whole", bonds.split_count())));
    }
    choose_for_restraints(structure, source);
    const auto is_held = [&](AtomIds<2> link) { return bonds.keep_close(link[0], link[1]); };
    Topology::for_each_imaged_term(topology, [&](auto& term) {
        const auto is_loose = [&](std::uint32_t a, std::uint32_t b) { return !is_held({a, b}); };
        if (term.imaging != Imaging::none || term.atoms.size() == 1) return;
        if (std::ranges::adjacent_find(term.atoms, is_loose) == term.atoms.end()) term.imaging = Imaging::nearest;
    });
    std::erase_if(topology.non_periodic_exclusions, is_held);
    topology.non_periodic_exclusions.shrink_to_fit();
    if (!topology.has_non_periodic_terms()) return;

    topology.laps = find_laps(topology, bonds, structure.size());
    bring_sites_to_parents(topology, structure.box, structure.positions);
}

void drop_imaging_in_open_space(Structure& structure) {
    if (structure.box.any_periodic()) return;
    Topology::for_each_imaged_term(structure.topology, [](auto& term) {
        if (term.imaging == Imaging::none) term.imaging = Imaging::nearest;
    });
    structure.topology.non_periodic_exclusions = std::vector<AtomIds<2>>();
}

void make_molecules_whole(Structure& structure) {
    Topology& topology = structure.topology;
    if (topology.empty()) return;
    NonPeriodicGroups(topology, structure.size()).keep_through(structure.box, structure.positions, [&] {
        Molecules(topology, structure.size()).make_whole(structure.box, structure.positions);
    });
    topology.laps.clear();
}

void fit_to_laps(const Topology& topology, const Box& box, std::vector<Vec3>& positions) {
    if (!topology.has_non_periodic_terms()) return;
    const std::vector<Vec3> laps = find_laps(topology, ShortBonds(topology, box, positions), positions.size());
    for (std::size_t id = 0; id < positions.size(); ++id) {
        positions[id] += combine(box.vectors, (topology.laps.empty() ? Vec3{} : topology.laps[id]) - laps[id]);
    }
    bring_sites_to_parents(topology, box, positions);
}

}  // namespace quadrel::md

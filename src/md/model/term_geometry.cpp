#include "md/model/term_geometry.hpp"

#include <algorithm>

#include "md/model/molecules.hpp"

namespace quadrel::md {

TermGeometry::TermGeometry(const Topology& topology, const Box& box, const std::vector<Vec3>& positions)
    : laps_(topology.laps), positions_(positions), vectors_(box.vectors), images_(box), own_images_(topology.own_box) {}

Vec3 TermGeometry::between(std::uint32_t from, std::uint32_t to, Imaging imaging) const {
    if (imaging == Imaging::none) return in_whole_molecule(to) - in_whole_molecule(from);
    return images_for(imaging).nearest(positions_[to] - positions_[from]);
}

Vec3 TermGeometry::offset_of(const Restraint& restraint) const {
    const std::uint32_t id = restraint.atoms[0];
    if (restraint.imaging == Imaging::none) return in_whole_molecule(id) - restraint.position;
    return images_for(restraint.imaging).nearest(positions_[id] - restraint.position);
}

Vec3 TermGeometry::in_whole_molecule(std::uint32_t id) const {
    return laps_.empty() ? positions_[id] : positions_[id] - combine(vectors_, laps_[id]);
}

std::vector<AtomIds<2>> non_periodic_links(const Topology& topology) {
    std::vector<AtomIds<2>> links = topology.non_periodic_exclusions;
    Topology::for_each_imaged_term(topology, [&](const auto& term) {
        if (term.imaging != Imaging::none) return;
        for (std::size_t k = 1; k < term.atoms.size(); ++k) links.push_back({term.atoms[k - 1], term.atoms[k]});
    });
    return links;
}

NonPeriodicGroups::NonPeriodicGroups(const Topology& topology, std::size_t atoms) {
    if (!topology.has_non_periodic_terms()) return;
    laps_ = topology.laps;

    // The groups are the molecules of a topology in which every non-periodic link is a bond.
    Topology linked;
    for (const HarmonicBond& bond : topology.bonds) linked.bonds.push_back({bond.atoms});
    linked.constraints = topology.constraints;
    linked.sites = topology.sites;
    std::vector<bool> is_linked(atoms);
    for (const AtomIds<2>& link : non_periodic_links(topology)) {
        linked.bonds.push_back({link});
        is_linked[link[0]] = true;
    }
    std::vector<bool> is_restrained(atoms);
    for (const Restraint& restraint : topology.restraints) {
        if (restraint.imaging == Imaging::none) is_restrained[restraint.atoms[0]] = true;
    }

    const Molecules molecules(linked, atoms);
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        const std::span<const std::uint32_t> ids = molecules.atoms_of(molecule);
        const auto has_any = [&](const std::vector<bool>& flags) {
            return std::ranges::any_of(ids, [&](std::uint32_t id) { return flags[id]; });
        };
        if (has_any(is_linked) || has_any(is_restrained))
            groups_.push_back({{ids.begin(), ids.end()}, has_any(is_restrained)});
    }
}

void NonPeriodicGroups::keep_through(const Box& box, std::vector<Vec3>& positions,
                                     const std::function<void()>& move_atoms, std::size_t first_id) const {
    const std::vector<Vec3> before = groups_.empty() ? std::vector<Vec3>{} : positions;
    move_atoms();

    const auto in_whole_molecule = [&](std::uint32_t id) {
        return laps_.empty() ? before[id - first_id] : before[id - first_id] - combine(box.vectors, laps_[id]);
    };
    const auto first_from = [&](std::size_t id) {
        return std::ranges::lower_bound(groups_, id, {}, [](const Group& group) { return group.ids.front(); });
    };
    const Images images(box);
    for (const auto& [ids, is_restrained] : std::span(first_from(first_id), first_from(first_id + positions.size()))) {
        const Vec3 moved = positions[ids.front() - first_id] - in_whole_molecule(ids.front());
        const Vec3 shift = is_restrained ? Vec3{} : images.laps_in(moved);
        for (const std::uint32_t id : ids) positions[id - first_id] = in_whole_molecule(id) + shift;
    }
}

}  // namespace quadrel::md

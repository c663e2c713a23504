#include "md/input/builders/short_bonds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quadrel::md {
namespace {

/// In nm. A barostat stops at twice the cutoff, so half the box stays about this long or longer.
constexpr double usual_cutoff = 1;

/// In nm. A chemical bond is short even in the unit cell of a crystal.
constexpr double longest_chemical_bond = 0.3;

/// The search for a path follows only so many of an atom's bonds, which bounds its time at the hub of a network.
constexpr std::size_t most_branches = 32;

}  // namespace

LapForest::LapForest(std::size_t atoms) : parents_(atoms), sizes_(atoms, 1) {
    for (std::uint32_t id = 0; id < atoms; ++id) parents_[id].root = id;
}

LapForest::Found LapForest::find(std::uint32_t id) const {
    Vec3 laps;
    for (; parents_[id].root != id; id = parents_[id].root) laps += parents_[id].laps;
    return {id, laps};
}

bool LapForest::join(std::uint32_t a, std::uint32_t b, Vec3 laps) {
    const Found first = find(a);
    const Found second = find(b);
    const Vec3 between_roots = first.laps + laps - second.laps;
    if (first.root == second.root) return between_roots == Vec3{};

    // The smaller tree goes under the larger, so none gets deeper than the logarithm of its size.
    if (sizes_[first.root] >= sizes_[second.root]) {
        parents_[second.root] = {first.root, between_roots};
    } else {
        parents_[first.root] = {second.root, -1 * between_roots};
    }
    sizes_[first.root] = sizes_[second.root] = sizes_[first.root] + sizes_[second.root];
    return true;
}

double ShortBonds::Spring::longest() const {
    return length + std::sqrt(2 * breaking_energy * initial_scale);
}

ShortBonds::ShortBonds(const Topology& topology, const Box& box, const std::vector<Vec3>& positions)
    : positions_(positions),
      images_(box),
      half_box_(box.narrowest_period() / 2),
      reach_(std::min(half_box_, usual_cutoff)),
      starts_(positions.size() + 1),
      stand_ins_(positions.size()),
      is_in_network_(positions.size()),
      whole_(positions.size()) {
    const auto add = [&](AtomIds<2> atoms, Spring spring) {
        ends_.push_back({atoms[0], atoms[1], spring});
        ends_.push_back({atoms[1], atoms[0], spring});
    };
    for (const Constraint& constraint : topology.constraints) add(constraint.atoms, {constraint.length, 0});
    for (const HarmonicBond& bond : topology.bonds) {
        if (!is_short(bond)) continue;
        add(bond.atoms, {bond.length, 1 / bond.curvature()});
        if (bond.imaging == Imaging::none && laps_between(bond.atoms[0], bond.atoms[1]) != Vec3{}) ++split_count_;
    }
    std::ranges::sort(ends_, {}, [](const End& end) { return std::tuple(end.from, end.to, end.spring.initial_scale); });
    for (const End& end : ends_) ++starts_[end.from + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

    std::iota(stand_ins_.begin(), stand_ins_.end(), 0);
    for (const VirtualSite& site : topology.sites) stand_ins_[site.atoms[0]] = site.atoms[1];
    find_molecules();
}

Vec3 ShortBonds::laps_between(std::uint32_t a, std::uint32_t b) const {
    const Vec3 fractions = project(images_.to_fractions(), positions_[b] - positions_[a]);
    return {std::rint(fractions.x), std::rint(fractions.y), std::rint(fractions.z)};
}

/// A stiff bond is short if its nearest image is. A soft one that crosses a face might really be that long, so it must
/// also be about at rest between the nearest images, and absurdly strained as it stands.
bool ShortBonds::is_short(const HarmonicBond& bond) const {
    const Vec3 separation = positions_[bond.atoms[1]] - positions_[bond.atoms[0]];
    const double nearest = norm(images_.nearest(separation));
    if (bond.stiffness <= 0 || std::max(bond.length, nearest) > std::max(half_box_ / 2, longest_chemical_bond))
        return false;
    if (Spring{bond.length, 1 / bond.curvature()}.longest() < reach_) return true;
    if (bond.imaging != Imaging::none) return false;
    if (laps_between(bond.atoms[0], bond.atoms[1]) == Vec3{}) return true;

    const auto energy_at = [&](double r) { return spring_energy(bond.stiffness, r - bond.length); };
    const bool is_at_rest =
        std::abs(nearest - bond.length) < bond.length / 2 || energy_at(nearest) < implausible_energy / 10;
    return is_at_rest && energy_at(norm(separation)) > implausible_energy;
}

void ShortBonds::find_molecules() {
    LapForest forest(positions_.size());
    std::vector<std::uint32_t> on_rings;  // atoms of rings that close only through a face
    for (const End& end : ends_) {
        if (end.from < end.to && !forest.join(end.from, end.to, laps_between(end.from, end.to)))
            on_rings.push_back(end.from);
    }
    for (const std::uint32_t id : on_rings) is_in_network_[forest.find(id).root] = true;
    for (std::uint32_t id = 0; id < positions_.size(); ++id) {
        const auto [root, laps] = forest.find(id);
        is_in_network_[id] = is_in_network_[root];
        whole_.join(root, id, is_in_network_[id] ? Vec3{} : laps);
    }
    for (std::uint32_t id = 0; id < positions_.size(); ++id)
        whole_.join(stand_ins_[id], id, laps_between(stand_ins_[id], id));
}

bool ShortBonds::joins_nearest_images(std::uint32_t a, std::uint32_t b) const {
    if (keep_close(a, b)) return true;
    const LapForest::Found first = whole_.find(a);
    const LapForest::Found second = whole_.find(b);
    return laps_between(a, b) == (first.root == second.root ? second.laps - first.laps : Vec3{});
}

std::span<const ShortBonds::End> ShortBonds::ends_at(std::uint32_t id) const {
    return std::span(ends_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
}

bool ShortBonds::keep_close(std::uint32_t a, std::uint32_t b) const {
    const auto arm_of = [&](std::uint32_t id) {
        return norm(images_.nearest(positions_[id] - positions_[stand_ins_[id]]));
    };
    return has_path(stand_ins_[a], stand_ins_[b], {arm_of(a) + arm_of(b), 0}, 3);
}

/// In a network only nearest images make sense, however soft its bonds are.
bool ShortBonds::has_path(std::uint32_t from, std::uint32_t to, Spring so_far, int bonds_left) const {
    const auto fits = [&](Spring path) {
        return is_in_network_[to] ? path.length < half_box_ : path.longest() < reach_;
    };
    if (!fits(so_far)) return false;
    if (from == to) return true;

    const std::span<const End> ends = ends_at(from);
    const auto last = std::ranges::lower_bound(ends, to, {}, &End::to);
    if (last != ends.end() && last->to == to && fits(so_far + last->spring)) return true;
    return bonds_left > 1 && std::ranges::any_of(ends.first(std::min(ends.size(), most_branches)), [&](const End& end) {
               return has_path(end.to, to, so_far + end.spring, bonds_left - 1);
           });
}

}  // namespace quadrel::md

#include "md/model/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace quadrel::md {
namespace {

/// The atoms of `sides`, but for a side that closes a triangle and is longer than `limit` of the other two lengths.
std::vector<AtomIds<2>> pairs_with_no_detour(const std::vector<Constraint>& sides, double (*limit)(double, double)) {
    std::vector<Constraint> ends = sides;
    for (const auto& [atoms, length] : sides) ends.push_back({{atoms[1], atoms[0]}, length});
    std::ranges::sort(ends, {}, [](const Constraint& end) { return std::pair(end.atoms, end.length); });

    std::vector<AtomIds<2>> pairs;
    for (const Constraint& side : sides) {
        const auto starts_detour = [&](const Constraint& leg) {
            const AtomIds<2> closing{leg.atoms[1], side.atoms[1]};
            const auto other = std::ranges::lower_bound(ends, closing, {}, &Constraint::atoms);
            return other != ends.end() && other->atoms == closing && limit(leg.length, other->length) < side.length;
        };
        const auto start_of = [](const Constraint& end) { return end.atoms[0]; };
        const auto first_leg = std::ranges::lower_bound(ends, side.atoms[0], {}, start_of);
        const auto last_leg = std::ranges::upper_bound(ends, side.atoms[0], {}, start_of);
        if (std::none_of(first_leg, last_leg, starts_detour)) pairs.push_back(ordered(side.atoms));
    }
    return pairs;
}

}  // namespace

Partners::Partners(const std::vector<AtomIds<2>>& pairs, std::size_t atoms)
    : starts_(atoms + 1), ids_(2 * pairs.size()) {
    for (const auto& pair : pairs) {
        for (const std::uint32_t id : pair) ++starts_[id];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t left = pairs.size(); left > 0; --left) {  // each share fills from its end
        const auto [a, b] = pairs[left - 1];
        ids_[--starts_[a]] = b;
        ids_[--starts_[b]] = a;
    }
}

std::vector<AtomIds<2>> bonded_pairs(const Topology& topology) {
    std::vector<AtomIds<2>> pairs =
        pairs_with_no_detour(topology.constraints, [](double first, double second) { return std::max(first, second); });
    for (const HarmonicBond& bond : topology.bonds) pairs.push_back(ordered(bond.atoms));
    for (const FeneBond& bond : topology.fene_bonds) pairs.push_back(ordered(bond.atoms));
    sort_and_drop_repeats(pairs);
    return pairs;
}

std::vector<AtomIds<2>> chemical_bonds(const Topology& topology) {
    std::vector<Constraint> sides = topology.constraints;
    for (const HarmonicBond& bond : topology.bonds) {
        if (bond.is_chemical) sides.push_back({bond.atoms, bond.length});
    }
    std::vector<AtomIds<2>> pairs =
        pairs_with_no_detour(sides, [](double first, double second) { return std::hypot(first, second); });
    for (const FeneBond& bond : topology.fene_bonds) pairs.push_back(ordered(bond.atoms));
    sort_and_drop_repeats(pairs);
    return pairs;
}

double third_side(double first, double second, double angle) {
    return std::sqrt(first * first + second * second - 2 * first * second * std::cos(angle));
}

Molecules::Molecules(const Topology& topology, std::size_t atoms) {
    std::vector<AtomIds<2>> pairs = bonded_pairs(topology);
    for (const VirtualSite& site : topology.sites) {
        for (const std::uint32_t parent : site.parents()) pairs.push_back({site.atoms[0], parent});
    }
    const Partners partners(pairs, atoms);

    constexpr std::uint32_t unseen = std::numeric_limits<std::uint32_t>::max();
    anchors_.assign(atoms, unseen);
    order_.reserve(atoms);
    for (std::uint32_t first = 0; first < atoms; ++first) {
        if (anchors_[first] != unseen) continue;
        anchors_[first] = first;
        order_.push_back(first);
        for (std::size_t next = starts_.back(); next < order_.size(); ++next) {
            for (const std::uint32_t partner : partners.of(order_[next])) {
                if (anchors_[partner] != unseen) continue;
                anchors_[partner] = order_[next];
                order_.push_back(partner);
            }
        }
        starts_.push_back(static_cast<std::uint32_t>(order_.size()));
    }
}

Molecules Molecules::only(std::span<const std::uint32_t> chosen) const {
    Molecules some;
    std::vector<std::uint32_t> new_ids(order_.size());
    for (const std::uint32_t molecule : chosen) {
        for (const std::uint32_t id : atoms_of(molecule)) {
            new_ids[id] = static_cast<std::uint32_t>(some.order_.size());
            some.order_.push_back(new_ids[id]);
            some.anchors_.push_back(new_ids[anchors_[id]]);
        }
        some.starts_.push_back(static_cast<std::uint32_t>(some.order_.size()));
    }
    return some;
}

// If no molecule reaches out of a range of ids, its atoms fill that same range of `order_`.
std::pair<std::uint32_t, std::uint32_t> Molecules::among(IdRange ids) const {
    const auto starting_at = [&](std::size_t id) { return std::ranges::lower_bound(starts_, id) - starts_.begin(); };
    return {starting_at(ids.first), starting_at(ids.end)};
}

void Molecules::make_whole(const Box& box, std::vector<Vec3>& positions, std::size_t first_id) const {
    QUADREL_ASSERT(first_id + positions.size() <= order_.size());
    const Images images(box);
    for (const std::uint32_t id : std::span(order_).subspan(first_id, positions.size())) {
        Vec3& position = positions[id - first_id];
        position -= images.laps_in(position - positions[anchors_[id] - first_id]);
    }
}

}  // namespace quadrel::md

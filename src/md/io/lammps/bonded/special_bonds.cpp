#include "md/io/lammps/bonded/special_bonds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

using Weights = std::array<double, 3>;

/// Around a hub, the number of pairs grows as the square of this.
constexpr std::size_t max_special_neighbours = 1000;

Weights parse_weights(std::span<const std::string_view> words, const Place& place) {
    Weights weights{};
    for (std::size_t k = 0; k < weights.size(); ++k) {
        weights[k] = k < words.size() ? parse_real(words[k]).value_or(-1) : -1;
        if (weights[k] < 0 || weights[k] > 1) place.fail("special_bonds needs three weights, each from 0 to 1");
    }
    return weights;
}

/// The pairs that lie `apart` places from each other in a row of either table.
std::vector<AtomIds<2>> pairs_in_rows(const TermTable& angles, const TermTable& dihedrals, std::size_t apart) {
    std::vector<AtomIds<2>> pairs;
    for (const TermTable* table : {&angles, &dihedrals}) {
        for (const TermRow& row : table->rows()) {
            for (std::size_t k = apart; k < table->kind().atoms; ++k) {
                pairs.push_back(ordered({row.atoms[k - apart], row.atoms[k]}));
            }
        }
    }
    sort_and_drop_repeats(pairs);
    return pairs;
}

/// Calls `visit` with each pair that is at most `reach` bonds apart, and with that number by the shortest way.
template <class Visitor>
void visit_close_pairs(const Structure& structure, const Partners& partners, std::size_t reach, const Visitor& visit) {
    std::vector<std::size_t> seen_from(structure.size(), structure.size());
    std::vector<std::pair<std::uint32_t, std::size_t>> found;
    for (std::uint32_t start = 0; start < structure.size(); ++start) {
        found = {{start, 0}};
        seen_from[start] = start;
        for (std::size_t next = 0; next < found.size() && found[next].second < reach; ++next) {
            const auto [id, bonds] = found[next];
            for (const std::uint32_t partner : partners.of(id)) {
                if (std::exchange(seen_from[partner], start) == start) continue;
                found.emplace_back(partner, bonds + 1);
                if (start < partner) visit(AtomIds<2>{start, partner}, bonds + 1);
            }
            if (found.size() <= max_special_neighbours + 1) continue;
            Place{structure.files.front().string()}.fail(fmt::format("over {} atoms are within {} bonds of {}",
                                                                     max_special_neighbours, reach,
                                                                     structure.labels.describe(start)));
        }
    }
}

/// Whether a way of exactly three bonds joins two atoms that are not bonded, whatever shorter way there is.
bool are_three_bonds_apart(const Partners& partners, AtomIds<2> pair) {
    return std::ranges::any_of(partners.of(pair[0]), [&](std::uint32_t second) {
        return std::ranges::any_of(partners.of(pair[1]), [&](std::uint32_t third) {
            return std::ranges::binary_search(partners.of(second), third);
        });
    });
}

}  // namespace

SpecialBonds parse_special_bonds(std::span<const std::string_view> words, const Place& place) {
    SpecialBonds special;
    while (!words.empty()) {
        const std::string keyword = lower_case(words[0]);
        words = words.subspan(1);
        if (keyword == "amber") {
            special.lennard_jones = {0, 0, 0.5};
            special.coulomb = {0, 0, 5.0 / 6};
        } else if (is_one_of(keyword, "charmm dreiding fene")) {
            special.lennard_jones = {0, keyword == "fene" ? 1.0 : 0.0, keyword == "charmm" ? 0.0 : 1.0};
            special.coulomb = special.lennard_jones;
        } else if (is_one_of(keyword, "lj/coul lj coul")) {
            const Weights weights = parse_weights(words, place);
            if (keyword != "coul") special.lennard_jones = weights;
            if (keyword != "lj") special.coulomb = weights;
            words = words.subspan(weights.size());
        } else if (is_one_of(keyword, "angle dihedral")) {
            (keyword == "angle" ? special.only_in_angles : special.only_in_dihedrals) =
                parse_lammps_flag(words.empty() ? "" : words[0], place);
            words = words.subspan(1);
        } else {
            place.refuse("special_bonds " + quote(keyword));
        }
    }
    return special;
}

void add_special_pairs(const SpecialBonds& special, const TermTable& angles, const TermTable& dihedrals,
                       Structure& structure) {
    const auto is_whole = [&](std::size_t bonds) {
        return special.lennard_jones[bonds - 1] == 1 && special.coulomb[bonds - 1] == 1;
    };
    std::size_t reach = 3;
    while (reach > 0 && is_whole(reach)) --reach;

    const std::array needs_row{false, special.only_in_angles, special.only_in_dihedrals};
    std::array<std::vector<AtomIds<2>>, 3> in_rows;
    for (std::size_t bonds = 2; bonds <= reach; ++bonds) {
        if (needs_row[bonds - 1]) in_rows[bonds - 1] = pairs_in_rows(angles, dihedrals, bonds);
    }

    Topology& topology = structure.topology;
    const Partners partners(bonded_pairs(topology), structure.size());
    const auto lacks_row = [&](AtomIds<2> pair, std::size_t bonds) {
        return needs_row[bonds - 1] && !std::ranges::binary_search(in_rows[bonds - 1], pair);
    };
    visit_close_pairs(structure, partners, reach, [&](AtomIds<2> pair, std::size_t bonds) {
        // In a ring of five, a 1-3 pair that no angle has is still a 1-4 pair the other way round.
        if (bonds == 2 && reach == 3 && lacks_row(pair, bonds) && are_three_bonds_apart(partners, pair)) bonds = 3;
        if (is_whole(bonds) || lacks_row(pair, bonds)) return;
        topology.exclusions.push_back(pair);
        const WeightedPair share{pair, special.lennard_jones[bonds - 1], special.coulomb[bonds - 1]};
        if (share.lennard_jones != 0 || share.coulomb != 0) topology.weighted_pairs.push_back(share);
    });
}

}  // namespace quadrel::md

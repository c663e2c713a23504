#include "md/io/lammps/building/groups.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

namespace quadrel::md {
namespace {

using Arguments = std::span<const std::string_view>;

/// As in LAMMPS.
constexpr std::size_t max_groups = 32;

constexpr std::int64_t highest_id = std::numeric_limits<std::int64_t>::max();

struct Interval {
    std::int64_t first;
    std::int64_t last;
    std::int64_t stride = 1;
};

/// From numbers and ranges a:b or a:b:stride, or from one comparison. None for any other form.
template <class Parser>
std::optional<std::vector<Interval>> parse_intervals(Arguments words, const Parser& parse) {
    if (words.size() == 3 && words[0] == "<>" && parse(words[1]) && parse(words[2])) {
        return {{{*parse(words[1]), *parse(words[2])}}};
    }
    if (words.size() == 2 && is_one_of(words[0], "< <= > >= == !=") && parse(words[1])) {
        const std::int64_t bound = std::clamp<std::int64_t>(*parse(words[1]), -1, highest_id - 1);
        const bool differs = words[0] == "!=";
        std::vector<Interval> intervals;
        if (differs || words[0].starts_with('<')) intervals.push_back({0, bound - 1});
        if (differs || words[0].starts_with('>')) intervals.push_back({bound + 1, highest_id});
        if (!differs && words[0].ends_with('=')) intervals.push_back({bound, bound});
        return intervals;
    }
    std::vector<Interval> intervals;
    for (const std::string_view word : words) {
        constexpr std::size_t none = std::string_view::npos;
        const std::size_t colon = word.find(':');
        const std::size_t second_colon = colon == none ? none : word.find(':', colon + 1);
        const auto first = parse(word.substr(0, colon));
        const auto last = colon == none ? first : parse(word.substr(0, second_colon).substr(colon + 1));
        const std::int64_t stride = second_colon == none ? 1 : parse_integer(word.substr(second_colon + 1)).value_or(0);
        if (first.value_or(-1) < 0 || !last || stride < 1) return std::nullopt;
        intervals.push_back({*first, *last, stride});
    }
    return intervals;
}

/// From n, *, *n, n* or m*n.
Interval parse_id_range(std::string_view word, const Place& place) {
    const std::size_t star = word.find('*');
    const auto first = star == 0 ? 0 : parse_integer(word.substr(0, star));
    auto last = first;
    if (star != std::string_view::npos)
        last = star + 1 == word.size() ? highest_id : parse_integer(word.substr(star + 1));
    if (!first || !last) place.fail("expected an id, or a range such as 5*20, not " + quote(word));
    return {*first, *last};
}

/// The atoms whose "type", "id" or "molecule" is in one of the intervals. None if they have no such number.
std::optional<LammpsGroups::Members> select(std::string_view by, const std::vector<Interval>& intervals,
                                            const LammpsIds& ids, const Structure& structure) {
    const bool by_type = by == "type";
    const std::vector<std::int64_t>& numbers = by == "id" ? ids.atoms : ids.molecules;
    if (!by_type && numbers.size() != structure.size()) return std::nullopt;

    const auto number_of = [&](std::size_t i) { return by_type ? std::int64_t{structure.types[i]} + 1 : numbers[i]; };

    // A command may list thousands of ids, so each interval visits only the numbers that it spans.
    std::vector<std::int64_t> present(structure.size());
    for (std::size_t i = 0; i < present.size(); ++i) present[i] = number_of(i);
    std::ranges::sort(present);
    present.erase(std::unique(present.begin(), present.end()), present.end());
    const auto rank = [&](std::int64_t number) {
        return static_cast<std::size_t>(std::ranges::lower_bound(present, number) - present.begin());
    };
    std::vector<bool> is_chosen(present.size());
    for (const auto& [first, last, stride] : intervals) {
        for (std::size_t k = rank(first); k < present.size() && present[k] <= last; ++k) {
            if (stride == 1 || (present[k] - first) % stride == 0) is_chosen[k] = true;
        }
    }

    LammpsGroups::Members members(structure.size());
    for (std::size_t i = 0; i < members.size(); ++i) members[i] = is_chosen[rank(number_of(i))];
    return members;
}

std::optional<LammpsGroups::Members> select(Arguments words, const LammpsIds& ids, const Structure& structure) {
    const auto intervals = parse_intervals(words.subspan(1), [&](std::string_view word) {
        const auto type = words[0] == "type" ? find_lammps_type(word, structure.species) : std::nullopt;
        return type ? std::optional<std::int64_t>(*type + 1) : parse_integer(word);
    });
    return intervals ? select(words[0], *intervals, ids, structure) : std::nullopt;
}

}  // namespace

LammpsGroups::Members whole_molecules(const LammpsGroups::Members& group, const std::vector<std::int64_t>& molecules) {
    std::set<std::int64_t> touched;
    for (std::size_t i = 0; i < molecules.size(); ++i) {
        if (group[i] && molecules[i] != 0) touched.insert(molecules[i]);
    }
    LammpsGroups::Members members(group.size());
    for (std::size_t i = 0; i < molecules.size(); ++i) members[i] = touched.contains(molecules[i]);
    return members;
}

void unite(LammpsGroups::Members& group, const LammpsGroups::Members& other) {
    for (std::size_t i = 0; i < group.size(); ++i) group[i] = group[i] || other[i];
}

bool covers(const LammpsGroups::Members& group, const LammpsGroups::Members& other) {
    return std::ranges::equal(group, other, [](bool has, bool other_has) { return has || !other_has; });
}

std::optional<LammpsGroups::Members> LammpsGroups::find(std::string_view name) const {
    if (name == "all") return Members(structure_.size(), true);
    const auto found = groups_.find(name);
    return found == groups_.end() ? std::nullopt : found->second;
}

/// From union or intersect, and the names of groups.
std::optional<LammpsGroups::Members> LammpsGroups::combine(Arguments words) const {
    const bool is_union = words[0] == "union";
    Members result(structure_.size(), !is_union);
    for (const std::string_view name : words.subspan(1)) {
        const std::optional<Members> other = find(name);
        if (!other) return std::nullopt;
        for (std::size_t i = 0; i < result.size(); ++i) {
            if ((*other)[i] == is_union) result[i] = is_union;
        }
    }
    return result;
}

std::optional<LammpsGroups::Members> LammpsGroups::in_region(std::string_view name) const {
    const auto region = regions_.find(name);
    if (!region || atoms_have_moved_ || ids_.positions.size() != structure_.size()) return std::nullopt;
    Members members(structure_.size());
    for (std::size_t i = 0; i < members.size(); ++i) members[i] = region->contains(ids_.positions[i]);
    return members;
}

/// A group that is defined again grows. But subtract also takes out atoms that it had before.
std::optional<LammpsGroups::Members> LammpsGroups::apply(std::string_view own_name, Arguments words,
                                                         Members group) const {
    const std::string_view style = words[0];
    if (is_one_of(style, "empty static")) return group;
    if (words.size() < 2) return std::nullopt;

    std::optional<Members> added;
    if (is_one_of(style, "type id molecule")) added = select(words, ids_, structure_);
    if (is_one_of(style, "union intersect")) added = combine(words);
    if (style == "subtract") added = find(words[1]);
    if (style == "region") added = in_region(words[1]);
    if (style == "include" && words[1] == "molecule") added = whole_molecules(group, ids_.molecules);
    if (!added) return std::nullopt;
    unite(group, *added);

    for (const std::string_view name : style == "subtract" ? words.subspan(2) : Arguments{}) {
        const std::optional<Members> taken = name == own_name ? group : find(name);  // LAMMPS works in place
        if (!taken) return std::nullopt;
        for (std::size_t i = 0; i < group.size(); ++i) group[i] = group[i] && !(*taken)[i];
    }
    return group;
}

void LammpsGroups::define(Arguments words) {
    if (words.size() < 2) return;
    const std::string name(words[0]);
    std::erase_if(rest_of_, [&](const auto& pair) { return pair.first == name || pair.second == name; });
    if (is_one_of(words[1], "delete clear")) groups_.erase(name);
    if (words[1] == "delete" || (groups_.size() == max_groups && !groups_.contains(name))) return;

    const bool is_rest = !groups_.contains(name) && words.size() == 4 && words[1] == "subtract" && words[2] == "all";
    if (is_rest && groups_.contains(words[3])) rest_of_[name] = words[3];

    std::optional<Members>& group = groups_.try_emplace(name, Members(structure_.size())).first->second;
    if (group && words[1] != "clear") group = apply(name, words.subspan(1), *group);
}

std::vector<IndexGroup> LammpsGroups::known() const {
    std::vector<IndexGroup> all;
    for (const auto& [name, members] : groups_) {
        if (!members) continue;
        IndexGroup& group = all.emplace_back(IndexGroup{name, {}});
        for (std::uint32_t id = 0; id < members->size(); ++id) {
            if ((*members)[id]) group.ids.push_back(id);
        }
    }
    return all;
}

LammpsGroups::Members LammpsGroups::members(std::string_view name, const Place& place) const {
    if (std::optional<Members> found = find(name)) return std::move(*found);
    if (!groups_.contains(name)) place.fail("there is no group " + quote(name));
    place.refuse("the group " + quote(name),
                 "define it earlier and with constants: by type, id or molecule, from other such groups, or before "
                 "any run by a region that is fixed");
}

LammpsGroups::Members LammpsGroups::members_of_region(std::string_view name, const Place& place) const {
    std::ignore = regions_.require(name, place);
    if (std::optional<Members> found = in_region(name)) return std::move(*found);
    place.refuse("a region's atoms in a general triclinic box");
}

void LammpsGroups::rearrange(std::span<const std::uint32_t> sources) {
    if (std::ranges::count(sources, new_atom) > 0) rest_of_.clear();
    for (auto& [name, members] : groups_) {
        if (members) rearrange_values(*members, sources);
    }
}

bool LammpsGroups::is_rest_of(std::string_view rest, std::string_view name) const {
    const auto found = rest_of_.find(rest);
    return found != rest_of_.end() && found->second == name;
}

LammpsGroups::Members LammpsGroups::named_by_set(std::string_view style, std::string_view word,
                                                 const Place& place) const {
    if (style == "group") return members(word, place);
    if (style == "region") return members_of_region(word, place);
    std::optional<Members> found;
    if (style == "type") {
        const TypeRange types = parse_atom_types(word, structure_.species, place);
        found = select(style, {{types.first + 1, types.end}}, ids_, structure_);
    } else if (is_one_of(style, "atom mol")) {
        found = select(style == "atom" ? "id" : "molecule", {parse_id_range(word, place)}, ids_, structure_);
    } else {
        place.refuse("set " + quote(style), "it takes atom, type, mol, group or region");
    }
    if (!found) place.fail("set mol needs an atom style with molecules");
    return std::move(*found);
}

}  // namespace quadrel::md

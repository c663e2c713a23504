#include "md/input/selection/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/words.hpp"
#include "md/input/selection/amino_acids.hpp"
#include "md/input/selection/residue_kinds.hpp"
#include "md/model/sphere_grid.hpp"

namespace quadrel::md {
namespace {

constexpr std::string_view keywords =
    "all protein backbone nucleic lipid water ions hydrogen atom type name resname resid chain segid group within same";
constexpr std::string_view connectives = "and or not ( )";
constexpr int max_selection_depth = 32;
constexpr std::size_t max_words = 10'000;
constexpr std::uint16_t no_value = max_words;

using Mask = std::vector<bool>;

/// Brackets become words of their own.
std::string spaced_out(std::string_view text) {
    std::string spaced;
    for (const char c : lower_case(text)) {
        if (c == '(' || c == ')') {
            spaced += {' ', c, ' '};
        } else {
            spaced += c == '\n' || c == '\r' || c == ',' ? ' ' : c;
        }
    }
    return spaced;
}

/// By recursive descent: `not`, `within` and `same` bind tighter than `and`, and that tighter than `or`.
class Selector {
public:
    Selector(const Setting& setting, const Structure& structure, const Hydrogens& hydrogens)
        : setting_(setting),
          structure_(structure),
          hydrogens_(hydrogens),
          text_(spaced_out(setting.text())),
          words_(split_words(text_)) {}

    Mask whole_text() {
        if (words_.size() > max_words) setting_.fail(fmt::format("has over {} words", max_words));
        Mask mask = any_of(0);
        if (next_ < words_.size()) expected(R"("and" or "or")");
        return mask;
    }

    /// Whether, among the atoms `ids`, each list of values meets its atoms in the order in which it is written.
    [[nodiscard]] bool follows_the_input(const std::vector<std::uint32_t>& ids) const {
        return std::ranges::all_of(matches_, [&](const std::vector<std::uint16_t>& value_of) {
            std::set<std::uint16_t> met;
            return std::ranges::none_of(ids, [&](std::uint32_t id) {
                const std::uint16_t value = value_of[id];
                return value != no_value && met.insert(value).second && value != *met.rbegin();
            });
        });
    }

private:
    bool take(std::string_view word) {
        const bool found = next_ < words_.size() && words_[next_] == word;
        if (found) ++next_;
        return found;
    }

    [[noreturn]] void expected(std::string_view wanted) const {
        setting_.fail(next_ < words_.size() ? fmt::format("has {} where it needs {}", quote(words_[next_]), wanted)
                                            : fmt::format("ends where it needs {}", wanted));
    }

    [[nodiscard]] Mask where(const std::function<bool(std::size_t)>& holds) const {
        Mask mask(structure_.size());
        for (std::size_t id = 0; id < mask.size(); ++id) mask[id] = holds(id);
        return mask;
    }

    Mask any_of(int depth) {
        Mask mask = all_of(depth);
        while (take("or")) mask = where([&, other = all_of(depth)](std::size_t id) { return mask[id] || other[id]; });
        return mask;
    }

    Mask all_of(int depth) {
        Mask mask = factor(depth);
        while (take("and")) mask = where([&, other = factor(depth)](std::size_t id) { return mask[id] && other[id]; });
        return mask;
    }

    Mask factor(int depth) {
        if (depth > max_selection_depth) setting_.fail(fmt::format("is nested over {} deep", max_selection_depth));
        if (take("not")) {
            Mask mask = factor(depth + 1);
            mask.flip();
            return mask;
        }
        if (take("within")) {
            const std::optional<double> distance = next_ < words_.size() ? parse_real(words_[next_]) : std::nullopt;
            if (!(distance > 0)) expected(R"(a distance above 0, as in "within 0.5 of protein")");
            ++next_;
            if (!take("of")) expected(R"("of")");
            return within(*distance, factor(depth + 1));
        }
        if (take("same")) {
            if (!take("residue") || !take("as")) expected(R"(the rest of "same residue as")");
            return same_residue(factor(depth + 1));
        }
        if (!take("(")) return property();
        Mask mask = any_of(depth + 1);
        if (!take(")")) expected("a closing bracket");
        return mask;
    }

    Mask property() {
        if (take("all")) return Mask(structure_.size(), true);
        if (take("water")) return hydrogens_.is_water;
        if (take("hydrogen")) return hydrogens_.is_hydrogen;
        if (take("protein")) return protein();
        if (take("nucleic")) return in_residues(find_nucleic_residues(labels(), structure_.topology));
        if (take("lipid")) return in_residues(find_lipid_residues(labels()));
        if (take("ions")) return find_ions(structure_.labels, structure_.topology, structure_.charges);
        if (take("backbone")) {
            return where([&, is_protein = protein()](std::size_t id) {
                return is_protein[id] && is_one_of(lower_case(label(id).name), "n ca c o");
            });
        }
        if (take("atom")) return in_ranges([](std::size_t id) { return static_cast<std::int64_t>(id) + 1; });
        if (take("resid")) return in_ranges([&](std::size_t id) { return residue(id).number; });
        if (take("group")) return in_groups();
        if (take("type")) return named([&](std::size_t id) { return structure_.species[structure_.types[id]].name; });
        if (take("name")) return named([&](std::size_t id) { return label(id).name; });
        if (take("resname")) return named([&](std::size_t id) { return residue(id).name; });
        if (take("chain")) return named([&](std::size_t id) { return residue(id).chain; });
        if (take("segid")) {
            return named(
                [&](std::size_t id) { return residue(id).segment.empty() ? residue(id).chain : residue(id).segment; });
        }
        expected(fmt::format("one of these words: {}", keywords));
    }

    /// Names of groups may be any words, such as Protein. Of two with one name, the first counts, as in GROMACS.
    Mask in_groups() {
        const std::vector<IndexGroup>& groups = structure_.groups;
        if (groups.empty())
            setting_.fail(
                "names a group, so [system] needs an `index`, which is a GROMACS .ndx file, or a LAMMPS input with "
                "groups");
        Mask mask(structure_.size());
        for (const std::string_view name : values()) {
            const auto found =
                std::ranges::find(groups, name, [](const IndexGroup& group) { return lower_case(group.name); });
            if (found == groups.end()) {
                Words names;
                for (const IndexGroup& group : groups) names.emplace_back(group.name);
                setting_.fail(
                    fmt::format("names the group {}, and there are only {}", quote(name), quote_list(names, "and")));
            }
            for (const std::uint32_t id : found->ids) mask[id] = true;
        }
        return mask;
    }

    [[nodiscard]] Mask in_residues(const Mask& by_residue) const {
        return where([&](std::size_t id) { return by_residue[label(id).residue]; });
    }

    [[nodiscard]] Mask same_residue(const Mask& chosen) const {
        Mask by_residue(labels().residues.size());
        for (std::size_t id = 0; id < chosen.size(); ++id) {
            if (chosen[id]) by_residue[label(id).residue] = true;
        }
        return in_residues(by_residue);
    }

    /// The chosen atoms, and those near them in the input. A chosen atom is a sphere of that radius and any other is
    /// nearly a point, so that the search passes over the pairs of two others.
    [[nodiscard]] Mask within(double distance, const Mask& chosen) const {
        const double point = distance / 100;
        std::vector<double> diameters(chosen.size());
        for (std::size_t id = 0; id < chosen.size(); ++id) diameters[id] = chosen[id] ? 2 * distance : point;
        Mask mask = chosen;
        visit_close_spheres(structure_.box, structure_.positions, diameters, 0, [&](const SpherePair& pair) {
            if (pair.distance <= distance && (chosen[pair.first] || chosen[pair.second]))
                mask[pair.first] = mask[pair.second] = true;
            return true;
        });
        return mask;
    }

    /// The words up to the next connective.
    Words values() {
        Words found;
        while (next_ < words_.size() && !is_one_of(words_[next_], connectives)) found.push_back(words_[next_++]);
        if (found.empty()) expected("a value");
        return found;
    }

    /// The atoms that fit any of a list of values.
    template <class Value>
    Mask fitting(const std::vector<Value>& list, const auto& property_of, const auto& fits) {
        std::vector<std::uint16_t> value_of(structure_.size());
        for (std::size_t id = 0; id < value_of.size(); ++id) {
            const auto found = std::ranges::find_if(list, std::bind_front(fits, property_of(id)));
            value_of[id] = found != list.end() ? static_cast<std::uint16_t>(found - list.begin()) : no_value;
        }
        Mask mask = where([&](std::size_t id) { return value_of[id] != no_value; });
        if (list.size() > 1) matches_.push_back(std::move(value_of));
        return mask;
    }

    /// A * at the end of a value stands for any rest.
    Mask named(const std::function<std::string(std::size_t)>& name_of) {
        const Words patterns = values();
        for (const std::string_view word : std::span(patterns).subspan(1)) {
            if (!is_one_of(word, keywords)) continue;
            const Mask bearers = where([&](std::size_t id) { return lower_case(name_of(id)) == word; });
            if (std::find(bearers.begin(), bearers.end(), true) != bearers.end()) continue;
            setting_.fail(fmt::format(R"(needs "and" or "or" before {})", quote(word)));
        }
        return fitting(
            patterns, [&](std::size_t id) { return lower_case(name_of(id)); },
            [](const std::string& name, std::string_view pattern) {
                return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                              : name == pattern;
            });
    }

    /// Each value is a number, or first:last or first-last with both ends included.
    Mask in_ranges(const std::function<std::int64_t(std::size_t)>& number_of) {
        std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
        for (const std::string_view word : values()) {
            const std::size_t mark = word.find_first_of(":-", 1);
            const auto first = parse_integer(word.substr(0, mark));
            const auto last = mark == std::string_view::npos ? first : parse_integer(word.substr(mark + 1));
            if (!first || !last || *last < *first) {
                setting_.fail(fmt::format("has {} where it needs a number, or a range such as 5:20", quote(word)));
            }
            ranges.emplace_back(*first, *last);
        }
        return fitting(ranges, number_of,
                       [](std::int64_t number, auto range) { return range.first <= number && number <= range.second; });
    }

    [[nodiscard]] const Labels& labels() const {
        if (structure_.labels.atoms.empty()) {
            setting_.fail(R"(needs names of atoms and residues, which this system lacks; select by "atom" or "type")");
        }
        return structure_.labels;
    }

    [[nodiscard]] const AtomLabel& label(std::size_t id) const { return labels().atoms[id]; }

    [[nodiscard]] const Residue& residue(std::size_t id) const { return structure_.labels.residues[label(id).residue]; }

    Mask protein() {
        if (protein_residues_.empty()) protein_residues_ = find_protein_residues(labels(), structure_.topology);
        return in_residues(protein_residues_);
    }

    const Setting& setting_;
    const Structure& structure_;
    const Hydrogens& hydrogens_;
    std::string text_;
    Words words_;
    std::size_t next_ = 0;
    std::vector<bool> protein_residues_;  ///< empty until they are asked for

    /// For each list of several values, by atom: the place in the list of the first value that fits it.
    std::vector<std::vector<std::uint16_t>> matches_;
};

}  // namespace

std::vector<std::uint32_t> select_atoms(const Setting& text, Structure& structure, const Hydrogens& hydrogens,
                                        Massless massless, Order order) {
    Selector selector(text, structure, hydrogens);
    const Mask mask = selector.whole_text();
    std::vector<std::uint32_t> ids;
    for (std::uint32_t id = 0; id < mask.size(); ++id) {
        if (mask[id] && (massless == Massless::included || structure.masses[id] > 0)) ids.push_back(id);
    }
    if (ids.empty()) {
        text.fail(fmt::format("= {} selects no atom{}; check it against the names and numbers in the input",
                              quote(text.text()), massless == Massless::left_out ? " that can move" : ""));
    }
    if (order == Order::matters && !selector.follows_the_input(ids)) {
        text.fail(
            fmt::format("= {} lists atoms in another order than the input has them, so it is unclear which belong "
                        "together; list them in the input's order, or give each restraint a table of its own",
                        quote(text.text())));
    }
    structure.notes.push_back(text.place().say(
        fmt::format("{} = {} selects {} of the {} atoms", text.key(), quote(text.text()), ids.size(), mask.size())));
    return ids;
}

}  // namespace quadrel::md

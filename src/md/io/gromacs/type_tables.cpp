#include "md/io/gromacs/type_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "md/io/common/term_forms.hpp"

namespace quadrel::md::gromacs {

namespace {

constexpr std::uint32_t wildcard = 0;

void require_words(const Words& words, std::size_t count, std::string_view layout) {
    if (words.size() < count) throw LineFault("this line is too short; it needs {}", layout);
}

bool is_one_letter(const Words& words, std::size_t index) {
    return index < words.size() && words[index].size() == 1 &&
           std::isalpha(static_cast<unsigned char>(words[index][0])) != 0;
}

}  // namespace

void TypeTables::read_defaults(const Words& words) {
    if (combination_rule_ != 0)
        throw LineFault("this is a second [ defaults ]; a topology may include only one force field");
    require_words(words, 2, "the nonbonded function and the combination rule");
    const std::string rule = lower_case(words[1]);
    combination_rule_ = is_one_of(rule, "1 geometric") ? 1 : is_one_of(rule, "2 arithmetic") ? 2 : 3;
    if (!is_one_of(rule, "1 2 3 geometric arithmetic geomsigeps"))
        throw LineFault("the combination rule must be 1, 2 or 3, not {}", quote(words[1]));
    if (!is_one_of(lower_case(words[0]), "1 lj"))
        throw LineFault::unsupported("a nonbonded function other than 1, such as Buckingham's,");
    if (words.size() > 2) generates_pairs_ = lower_case(words[2]).starts_with('y');
    if (words.size() > 3) fudge_lj_ = real_from(words[3], "fudgeLJ");
    if (words.size() > 4) fudge_qq_ = real_from(words[4], "fudgeQQ");
    if (words.size() > 5 && real_from(words[5], "the power of the repulsion") != 12)
        throw LineFault::unsupported("a repulsion with another power than 12");
}

/// The bonded type and the atomic number may each be left out. The letter of the particle's kind shows which are there.
void TypeTables::read_atom_type(const Words& words) {
    if (combination_rule_ == 0)
        throw LineFault("[ atomtypes ] needs [ defaults ] before it; include the force field first");
    const std::size_t kind = is_one_letter(words, 5) ? 5 : is_one_letter(words, 3) ? 3 : 4;
    if (!is_one_letter(words, kind) || words.size() < kind + 3)
        throw LineFault(
            "an atom type needs a name, a mass, a charge, a letter such as A, and two Lennard-Jones parameters");
    const bool has_bonded_type = kind == 5 || (kind == 4 && !parse_integer(words[1]));
    AtomType type{std::string(words[0]), bonded_type_named(words[has_bonded_type ? 1 : 0]), {}};
    if (kind == (has_bonded_type ? 5 : 4))
        type.atomic_number =
            static_cast<int>(std::clamp<std::int64_t>(integer_from(words[kind - 3], "the atomic number"), 0, 118));
    type.mass = real_from(words[kind - 2], "the mass");
    type.charge = real_from(words[kind - 1], "the charge");
    type.is_shell = lower_case(words[kind]) == "s";
    type.lennard_jones = {real_from(words[kind + 1], "a Lennard-Jones parameter"),
                          real_from(words[kind + 2], "a Lennard-Jones parameter")};

    const auto [entry, is_new] =
        atom_type_indices_.try_emplace(type.name, static_cast<std::uint32_t>(atom_types_.size()));
    if (is_new) atom_types_.push_back(type);
    has_just_redefined_ = std::exchange(atom_types_[entry->second], type).lennard_jones != type.lennard_jones;
}

std::uint32_t TypeTables::index_of(std::string_view atom_type) const {
    const auto found = atom_type_indices_.find(std::string(atom_type));
    if (found == atom_type_indices_.end())
        throw LineFault("the atom type {} is in no [ atomtypes ] before here", quote(atom_type));
    return found->second;
}

std::uint32_t TypeTables::bonded_type_named(std::string_view name) {
    const auto [entry, is_new] =
        bonded_indices_.try_emplace(std::string(name), static_cast<std::uint32_t>(bonded_names_.size()));
    if (is_new) bonded_names_.emplace_back(name);
    return entry->second;
}

/// A negative sigma stands for a pair with no attraction.
PairCoefficients TypeTables::coefficients(double first, double second) const {
    if (combination_rule_ == 1) return {second, first};
    const PairCoefficients pair = PairCoefficients::of(first, second);
    return {pair.repulsion, first < 0 ? 0 : pair.attraction};
}

void TypeTables::read_pair(const Words& words, std::map<TypePair, PairCoefficients>& table) {
    require_words(words, 5, "two atom types, the function type and two parameters");
    if (words[2] != "1")
        throw LineFault::unsupported(fmt::format("function type {} for a pair of types", quote(words[2])));
    const PairCoefficients pair = coefficients(real_from(words[3], "a parameter"), real_from(words[4], "a parameter"));
    const auto [entry, is_new] = table.try_emplace(type_pair(index_of(words[0]), index_of(words[1])), pair);
    const PairCoefficients before = std::exchange(entry->second, pair);
    has_just_redefined_ = before.repulsion != pair.repulsion || before.attraction != pair.attraction;
}

void TypeTables::read_nonbonded_pair(const Words& words) {
    read_pair(words, nonbonded_);
}

PairCoefficients TypeTables::nonbonded(std::uint32_t a, std::uint32_t b) const {
    if (const auto own = nonbonded_.find(type_pair(a, b)); own != nonbonded_.end()) return own->second;
    const auto [a_first, a_second] = atom_types_[a].lennard_jones;
    const auto [b_first, b_second] = atom_types_[b].lennard_jones;
    const double size =
        combination_rule_ == 2 ? (std::abs(a_first) + std::abs(b_first)) / 2 : std::sqrt(std::abs(a_first * b_first));
    return coefficients(a_first < 0 || b_first < 0 ? -size : size, std::sqrt(a_second * b_second));
}

PairCoefficients TypeTables::one_four(std::uint32_t a, std::uint32_t b) const {
    if (const auto own = one_four_.find(type_pair(a, b)); own != one_four_.end()) return own->second;
    if (!generates_pairs_) {
        throw LineFault("[ pairtypes ] has nothing for {} and {}, and [ defaults ] has gen-pairs = no",
                        quote(atom_types_[a].name), quote(atom_types_[b].name));
    }
    const PairCoefficients pair = nonbonded(a, b);
    return {fudge_lj_ * pair.repulsion, fudge_lj_ * pair.attraction};
}

TypeTables::Key TypeTables::key_of(Form form, std::vector<std::uint32_t> bonded_types) {
    if (std::lexicographical_compare(bonded_types.rbegin(), bonded_types.rend(), bonded_types.begin(),
                                     bonded_types.end()))
        std::ranges::reverse(bonded_types);
    return {form, std::move(bonded_types)};
}

void TypeTables::read_type(const Section& section, const Words& words) {
    has_just_redefined_ = false;
    if (section.name == "pairs") return read_pair(words, one_four_);

    // A dihedral may name only two types: its outer ones if it is a harmonic improper, and otherwise its inner ones.
    const bool names_two = section.atoms == 4 && words.size() > 2 && words[2].size() == 1 && parse_integer(words[2]);
    const std::size_t named = names_two ? 2 : section.atoms;
    require_words(words, named + 1, fmt::format("{} types and the function type", section.atoms));
    const Function* function = find_function(section, integer_from(words[named], "the function type"));
    if (function == nullptr) return;  // it is refused where a molecule uses it

    std::vector<std::uint32_t> types;
    for (std::size_t k = 0; k < named; ++k) types.push_back(bonded_type_named(words[k]));
    if (names_two) {
        types = function->form == Form::improper ? std::vector{types[0], wildcard, wildcard, types[1]}
                                                 : std::vector{wildcard, types[0], types[1], wildcard};
    }
    const Parameters parameters = read_parameters(*function, std::span(words).subspan(named + 1));
    const Key key = key_of(function->form, std::move(types));
    Entry& entry = entries_.try_emplace(key, Entry{{}, entries_.size()}).first->second;

    // Lines of function type 9 in a row add up. Force fields repeat some such runs, which then count once.
    const bool is_run = function->number == 9;
    const bool goes_on = std::exchange(last_run_, is_run ? key : Key{}) == key && is_run;
    if (goes_on || entry.sets.empty()) return entry.sets.push_back(parameters);
    if (std::ranges::count(entry.sets, parameters) > 0 && (is_run || entry.sets.size() == 1)) {
        last_run_ = {};
        return;
    }
    if (is_run)
        throw LineFault("these types have other parameters of function type 9 further up, which GROMACS refuses too");
    entry.sets = {parameters};
    has_just_redefined_ = true;
}

void TypeTables::read_map(const Words& words) {
    require_words(words, 8, "five types, the function type and the two sizes of the grid");
    const std::int64_t size = integer_from(words[6], "the size of the grid");
    if (const char* fault = fault_of_map_size(size)) throw LineFault("{}", fault);
    if (words[7] != words[6] || std::ssize(words) != 8 + size * size)
        throw LineFault("a CMAP of {0} points a side needs {0} x {0} energies, and this one has {1}", size,
                        words.size() - 8);
    std::vector<double> grid;
    for (const std::string_view word : std::span(words).subspan(8)) grid.push_back(real_from(word, "an energy"));
    std::vector<std::uint32_t> types;
    for (std::size_t k = 0; k < 5; ++k) types.push_back(bonded_type_named(words[k]));
    map_indices_.try_emplace(types, static_cast<std::uint32_t>(maps_.size()));
    maps_.push_back(map_from_grid(grid, size, 1));
}

std::vector<std::uint32_t> TypeTables::bonded_types_of(std::span<const std::uint32_t> types) const {
    std::vector<std::uint32_t> bonded;
    for (const std::uint32_t type : types) bonded.push_back(atom_types_[type].bonded_type);
    return bonded;
}

void TypeTables::fail_to_find(std::string_view what, std::span<const std::uint32_t> types) const {
    std::vector<std::string_view> names;
    for (const std::uint32_t type : key_of({}, bonded_types_of(types)).second) names.emplace_back(bonded_names_[type]);
    throw LineFault("the force field has no {} for the types {}", what,
                    quote(fmt::format("{}", fmt::join(names, " "))));
}

/// Of the lines that match a dihedral, that with the fewest wildcards wins, and the first of equals.
std::span<const Parameters> TypeTables::look_up(const Function& function, std::span<const std::uint32_t> types) const {
    const std::vector<std::uint32_t> bonded = bonded_types_of(types);
    const Entry* best = nullptr;
    std::pair<int, std::size_t> best_rank;
    for (unsigned wild = 0; wild < (bonded.size() == 4 ? 16U : 1U); ++wild) {
        std::vector<std::uint32_t> pattern = bonded;
        for (std::size_t k = 0; k < pattern.size(); ++k) {
            if ((wild >> k & 1) != 0) pattern[k] = wildcard;
        }
        const auto found = entries_.find(key_of(function.form, std::move(pattern)));
        if (found == entries_.end()) continue;
        const std::pair rank{std::popcount(wild), found->second.order};
        if (best == nullptr || rank < best_rank) best = &found->second, best_rank = rank;
        if (wild == 0) break;
    }
    if (best == nullptr) fail_to_find(fmt::format("{} of function type {}", function.section, function.number), types);
    return best->sets;
}

std::uint32_t TypeTables::look_up_map(std::span<const std::uint32_t> types) const {
    const auto found = map_indices_.find(bonded_types_of(types));
    if (found == map_indices_.end()) fail_to_find("CMAP", types);
    return found->second;
}

}  // namespace quadrel::md::gromacs

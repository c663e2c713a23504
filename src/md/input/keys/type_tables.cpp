#include "md/input/keys/type_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

struct TypeTable {
    const Setting* table = nullptr;
    std::string name;
    std::optional<double> mass;
    std::optional<double> charge;
    std::optional<double> sigma;
    std::optional<double> epsilon;
    std::optional<double> diameter;
};

TypeTable read_type(const Setting& table) {
    TypeTable type;
    type.table = &table;
    type.name = table.at("name").text();
    if (const Setting* mass = table.find("mass")) type.mass = mass->positive();
    if (const Setting* charge = table.find("charge")) type.charge = charge->real();
    if (const Setting* sigma = table.find("sigma")) type.sigma = sigma->non_negative();
    if (const Setting* epsilon = table.find("epsilon")) type.epsilon = epsilon->non_negative();
    if (const Setting* diameter = table.find("diameter")) type.diameter = diameter->non_negative();
    if (const Setting* shape = table.find("distribution"); shape != nullptr && table.find("polydispersity") == nullptr)
        shape->fail("needs a `polydispersity` to go with");
    return type;
}

/// `lattice` and `pack` have drawn the diameters of a polydisperse type, so its own has been used.
void settle_polydispersity(const Setting& system, std::vector<TypeTable>& matched) {
    for (TypeTable& type : matched) {
        const Setting* spread = type.table != nullptr ? type.table->find("polydispersity") : nullptr;
        if (spread == nullptr) continue;
        if (system.find("lattice") == nullptr && system.find("pack") == nullptr)
            spread->fail("needs a `lattice` or a `pack`; a file can give each atom its diameter");
        type.diameter.reset();
    }
}

std::vector<TypeTable> read_types(const Setting& run_file) {
    std::vector<TypeTable> types;
    std::map<std::string, std::int64_t> line_of;
    for (const Setting& table : run_file.tables("type")) {
        if (types.size() == max_types) table.fail(fmt::format("is given more often than the limit of {}", max_types));
        types.push_back(read_type(table));
        const auto [first, is_new] = line_of.emplace(types.back().name, table.place().line);
        if (!is_new) table.fail(fmt::format("{} is given twice, first on line {}", quote(first->first), first->second));
    }
    return types;
}

template <typename Named>
Words names_of(const std::vector<Named>& items) {
    Words names;
    for (const Named& item : items) names.emplace_back(item.name);
    return names;
}

/// Gives a species the spelling of a [[type]] that differs from it only in letter case, where there is no doubt.
void adopt_letter_case(const std::vector<TypeTable>& types, std::vector<Species>& species) {
    std::map<std::string, std::pair<std::vector<const TypeTable*>, std::vector<Species*>>> alike;
    for (const TypeTable& type : types) alike[lower_case(type.name)].first.push_back(&type);
    for (Species& one : species) alike[lower_case(one.name)].second.push_back(&one);
    for (const auto& [name, group] : alike) {
        if (group.first.size() == 1 && group.second.size() == 1) group.second[0]->name = group.first[0]->name;
    }
}

/// The table of each species; an empty one where the run file has none.
std::vector<TypeTable> match_types(const std::vector<TypeTable>& types, Structure& structure) {
    adopt_letter_case(types, structure.species);
    const Words names = names_of(structure.species);
    std::vector<TypeTable> matched(names.size());
    for (const TypeTable& type : types) {
        const auto found = std::find(names.begin(), names.end(), type.name);
        if (found != names.end()) {
            matched[found - names.begin()] = type;
        } else if (structure.forces.pairs.empty()) {
            structure.notes.push_back(type.table->place().say(fmt::format("no atom is of type {}", quote(type.name))));
        } else {
            // The file is complete by itself, so this table was meant to override something.
            type.table->fail(
                fmt::format("{} is not in the system, which has {}", quote(type.name), quote_list(names, "and")));
        }
    }
    return matched;
}

[[noreturn]] void fail_unknown(const Species& species, const std::vector<TypeTable>& types, bool file_has_pairs) {
    const std::string name = quote(species.name);
    if (file_has_pairs) {
        species.place.fail(
            fmt::format("type {0} has no pair coefficients; add a pair_coeff, or a [[type]] with name = {0}", name));
    }
    const std::string known = types.empty() ? "has no [[type]]" : "knows " + quote_list(names_of(types), "and");
    species.place.fail(
        fmt::format("unknown species {0}: the run file {1}; add a [[type]] with name = {0}", name, known));
}

void enter_like_pair(const TypeTable& type, StatedPair& pair) {
    if (type.epsilon.value_or(0) > 0 && !type.sigma && pair.sigma == 0)
        type.table->fail("has an epsilon, so it needs a sigma");
    pair.sigma = type.sigma.value_or(pair.sigma);
    pair.epsilon = type.epsilon.value_or(pair.epsilon);
}

/// A value for each atom says more than one for its type, so the file's column wins.
void note_overruled(const std::vector<TypeTable>& matched, std::optional<double> TypeTable::*member,
                    std::string_view key, const std::vector<double>& column, Structure& structure) {
    std::vector<bool> noted(matched.size());
    for (std::size_t i = 0; i < column.size(); ++i) {
        const TypeTable& type = matched[structure.types[i]];
        if ((type.*member).value_or(column[i]) == column[i] || noted[structure.types[i]]) continue;
        noted[structure.types[i]] = true;
        structure.notes.push_back(type.table->at(key).place().say(
            fmt::format("this {} is not used: the system's file gives one for each atom", key)));
    }
}

void fill_masses(const std::vector<TypeTable>& matched, Structure& structure) {
    note_overruled(matched, &TypeTable::mass, "mass", structure.masses, structure);
    if (!structure.masses.empty()) return;
    structure.masses.reserve(structure.size());
    for (const std::uint32_t index : structure.types) {
        const TypeTable& type = matched[index];
        const Species& species = structure.species[index];
        if (!type.mass && !species.mass) {
            (type.table != nullptr ? type.table->place() : species.place)
                .fail(fmt::format("type {} has no mass; give it one in a [[type]]", quote(species.name)));
        }
        structure.masses.push_back(type.mass ? *type.mass : *species.mass);
    }
}

/// For a property that is zero unless it is given.
void fill_column(const std::vector<TypeTable>& matched, std::optional<double> TypeTable::*member, std::string_view key,
                 std::vector<double>& column, Structure& structure) {
    note_overruled(matched, member, key, column, structure);
    if (!column.empty()) return;
    column.reserve(structure.size());
    for (const std::uint32_t index : structure.types) column.push_back((matched[index].*member).value_or(0));
}

void drop_if_all_zero(std::vector<double>& column) {
    if (std::ranges::all_of(column, [](double value) { return value == 0; })) column = std::vector<double>();
}

/// A [collisions] table asks for the cores that the file offers, unless the types have diameters of their own.
void choose_optional_cores(const Setting& run_file, const std::vector<TypeTable>& types, Structure& structure) {
    std::vector<double> offered = std::exchange(structure.optional_cores, {});
    drop_if_all_zero(offered);
    const bool types_decide =
        std::ranges::any_of(types, [](const TypeTable& type) { return type.diameter.has_value(); });
    if (offered.empty() || types_decide || !structure.diameters.empty()) return;
    if (run_file.find("collisions") != nullptr) {
        structure.diameters = std::move(offered);
        return;
    }
    structure.notes.push_back(Place{structure.files.front().string()}.say(
        "as in LAMMPS, these spheres have only their pair forces; a [collisions] table would give them hard cores"));
}

}  // namespace

void apply_type_tables(const Setting& run_file, Structure& structure) {
    const std::vector<TypeTable> types = read_types(run_file);
    std::vector<TypeTable> matched = match_types(types, structure);
    settle_polydispersity(run_file.at("system"), matched);

    choose_optional_cores(run_file, types, structure);

    // Many programs write a column of zeros where nobody has set a value.
    drop_if_all_zero(structure.charges);
    drop_if_all_zero(structure.diameters);

    std::vector<bool> has_atoms(matched.size());
    for (const std::uint32_t index : structure.types) has_atoms[index] = true;
    std::map<TypePair, StatedPair>& pairs = structure.forces.pairs;
    const bool file_has_pairs = !pairs.empty();
    const bool has_cores = !structure.diameters.empty();
    const bool needs_no_types = types.empty() && !file_has_pairs && (has_cores || !structure.charges.empty());
    if (needs_no_types && !structure.grains) {
        structure.notes.push_back(
            run_file.place().say(fmt::format("there is no [[type]], so atoms are {} with no Lennard-Jones forces",
                                             has_cores ? "hard spheres" : "bare charges")));
    }
    for (std::uint32_t index = 0; index < matched.size(); ++index) {
        const bool known = matched[index].table != nullptr || pairs.contains({index, index}) || needs_no_types;
        if (!known && has_atoms[index]) fail_unknown(structure.species[index], types, file_has_pairs);
        enter_like_pair(matched[index], pairs[{index, index}]);
    }
    fill_masses(matched, structure);
    fill_column(matched, &TypeTable::charge, "charge", structure.charges, structure);
    fill_column(matched, &TypeTable::diameter, "diameter", structure.diameters, structure);
    drop_if_all_zero(structure.diameters);
}

const Setting* table_of_type(const Setting& run_file, const std::string& name) {
    const std::vector<TypeTable> types = read_types(run_file);
    std::vector<Species> species{{name, run_file.place(), std::nullopt}};
    adopt_letter_case(types, species);
    const auto found = std::ranges::find(types, species[0].name, &TypeTable::name);
    return found != types.end() ? found->table : nullptr;
}

}  // namespace quadrel::md

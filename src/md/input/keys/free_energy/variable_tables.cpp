#include "md/input/keys/free_energy/variable_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "base/words.hpp"
#include "md/input/builders/whole_groups.hpp"
#include "md/input/keys/axes_and_ramps.hpp"
#include "md/input/selection/selection.hpp"
#include "md/io/coordinates.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {
namespace {

/// In the order of `VariableKind`.
constexpr std::string_view variable_kinds = "distance angle dihedral rmsd gyration";

/// A variable's name heads columns of CSV files, beside those that the files have anyway.
std::string read_variable_name(const Setting& name, const std::vector<CollectiveVariable>& earlier) {
    constexpr std::size_t longest = 64;
    const std::string& text = name.text();
    const auto is_letter = [](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; };
    const auto is_allowed = [&](unsigned char c) {
        return is_letter(c) || std::isdigit(c) != 0 || c == '_' || c == '-';
    };
    if (text.empty() || text.size() > longest || !is_letter(text.front()) || !std::ranges::all_of(text, is_allowed)) {
        name.fail(fmt::format("= {} must start with a letter, and have at most {} letters, digits, _ or -", quote(text),
                              longest));
    }
    if (is_one_of(text, "step time bias work log_weight free_energy error") || text.ends_with("_centre") ||
        text.starts_with("restraint_"))
        name.fail(fmt::format("= {} is kept for a column of the results; choose another", quote(text)));
    if (std::ranges::count(earlier, text, &CollectiveVariable::name) > 0)
        name.fail(fmt::format("= {} is that of an earlier variable; choose another", quote(text)));
    return text;
}

/// A variable of one group may have `atoms` in place of `groups`.
std::span<const Setting> selections_of(const Setting& table, VariableKind kind) {
    const std::size_t count = kind >= VariableKind::rmsd ? 1 : 2 + static_cast<std::size_t>(kind);
    if (const Setting* atoms = table.find("atoms")) {
        if (count > 1 || table.find("groups") != nullptr)
            atoms->fail(fmt::format("has no place here; give {} selections in `groups`", count));
        return {atoms, 1};
    }
    const Setting& groups = table.at("groups");
    if (!groups.is_array() || groups.items().size() != count)
        groups.fail(fmt::format(R"(must be {} selections for this kind, as in ["atom 5", "resid 9", ...])", count));
    return groups.items();
}

std::vector<Vec3> read_reference(const Setting& table, const std::filesystem::path& folder, const Units& units,
                                 const std::vector<std::uint32_t>& group, Structure& structure) {
    Structure frame = structure;
    if (const Setting* file = table.find("reference")) {
        take_coordinates(frame, find_file(*file, folder), units, file->place());
        structure.files = frame.files;
    }
    put_group_together(frame.topology, frame.box, group, frame.positions);
    std::vector<Vec3> reference(group.size());
    std::ranges::transform(group, reference.begin(), [&](std::uint32_t id) { return frame.positions[id]; });
    return reference;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> read_groups(std::span<const Setting> selections, const Hydrogens& hydrogens,
                                                    Structure& structure) {
    std::vector<std::vector<std::uint32_t>> groups;
    for (const Setting& selection : selections) {
        std::vector<std::uint32_t> ids = select_atoms(selection, structure, hydrogens, Massless::included);
        const std::size_t near = std::min<std::size_t>(groups.size(), 2);
        if (std::count(groups.end() - near, groups.end(), ids) > 0)
            selection.fail("selects the same atoms as an earlier group, so the two centres would coincide");
        groups.push_back(std::move(ids));
    }
    return groups;
}

std::vector<CollectiveVariable> read_variables(const Setting& run_file, const std::filesystem::path& folder,
                                               const Units& units, const Hydrogens& hydrogens, Structure& structure) {
    std::vector<CollectiveVariable> variables;
    for (const Setting& table : run_file.tables("variable")) {
        if (variables.size() == max_variables)
            table.fail(fmt::format("is one too many: a run may have at most {} variables", max_variables));
        const std::string kind = table.at("kind").choice(variable_kinds, "coordination path position");
        const Words kinds = split_words(variable_kinds);
        CollectiveVariable variable{read_variable_name(table.at("name"), variables),
                                    static_cast<VariableKind>(std::ranges::find(kinds, kind) - kinds.begin())};
        for (const auto& [key, owner] : {std::pair{"axes", "distance"}, {"reference", "rmsd"}}) {
            if (const Setting* stray = table.find(key); stray != nullptr && kind != owner)
                stray->fail(fmt::format("is only for kind = {}", quote(owner)));
        }
        variable.groups = read_groups(selections_of(table, variable.kind), hydrogens, structure);
        if (variable.groups.size() == 1 && variable.groups.front().size() < 2)
            table.fail("measures a shape, so it needs two atoms or more");
        if (const Setting* axes = table.find("axes")) variable.axes = read_axes(*axes);
        if (variable.kind == VariableKind::rmsd)
            variable.reference = read_reference(table, folder, units, variable.groups.front(), structure);
        variables.push_back(std::move(variable));
    }
    return variables;
}

std::vector<double> values_at(const System& system, const std::vector<Vec3>& positions) {
    VariableArrays arrays(system);
    arrays.evaluate(system.box, positions, 0);
    return arrays.observations_after(0).back().values;
}

Bins read_bins(const Setting& table, const CollectiveVariable& variable, double from, double to, double width) {
    constexpr std::int64_t most_bins = 1000;
    if (variable.is_periodic()) {
        from = -std::numbers::pi;
        to = std::numbers::pi;
        width = 10 * variable.unit();
    }
    if (const Setting* range = table.find("range")) {
        if (variable.is_periodic()) range->fail("is not for a dihedral, which goes all the way round");
        from = variable.unit() * range->items(2).front().real();
        to = variable.unit() * range->items(2).back().real();
        if (from >= to) range->fail("must have the lower end first");
    }
    const Setting* bins = table.find("bins");
    const double usual = std::clamp<double>(std::round((to - from) / width), 1, most_bins);
    return {from, to,
            bins != nullptr ? static_cast<std::size_t>(bins->whole(1, most_bins)) : static_cast<std::size_t>(usual)};
}

}  // namespace quadrel::md

#include "md/output/checkpoint_migration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/result_names.hpp"
#include "md/physics/integrate/barostat.hpp"

namespace quadrel::md {
namespace {

/// How a name starts in format 3, and how it started in formats 1 and 2. The first row that fits counts. Format 1 is
/// format 2 without the decomposition, which is optional anyway.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> names_before_format_3{{
    {"box_scale", "barostat/stretch"},
    {"decomposition", "borders"},
    {"exact_restart/planned_box", "trail/box"},
    {"exact_restart/scale_since_plan", "trail/stretch"},
    {"exact_restart/half_skin", "trail/leash"},
    {"exact_restart/synchronized_step", "trail/kicked_step"},
    {"exact_restart/tiles/list_radius", "trail/tiles/reach"},
    {"exact_restart/cells/list_radius", "trail/cells/reach"},
    {"exact_restart", "trail"},
}};

/// A per-atom field that older files keep outside its group. It has no rows there if it does not apply.
struct MovedField {
    const char* group;
    const char* name;
    const char* former_place;
};

constexpr std::array<MovedField, 3> moved_fields{{
    {"atoms", collision_age_field, "collisions/ages"},
    {"atoms", collision_excess_field, "collisions/excess"},
    {"exact_restart/atoms", collision_totals_field, "exact_restart/impacts"},
}};

hdf5::Layout row_of_doubles(std::size_t width) {
    return hdf5::Layout{hdf5::Number::real}.row_of(width);
}

/// The earliest step for the barostat's next trial in a file that does not say. Its program made a trial on reaching a
/// step and not on leaving it, so that of the file's own step is done.
double after_its_trial(const hdf5::Reader& file) {
    std::int64_t step = 0;
    file.field("step", step);
    return static_cast<double>(step) + 1;
}

/// Formats 1 and 2 have no group for modules. The barostat's tuning stands in attributes, whether or not it has acted.
ModuleStates module_states_before_format_3(const hdf5::Reader& file) {
    std::array<double, 3> largest_moves{};
    std::array<std::int64_t, 3> trials{};
    std::int64_t accepted = 0;
    file.field("barostat/reaches", largest_moves);
    file.field("barostat/trials", trials);
    file.field("barostat/accepted", accepted);
    if (trials == decltype(trials){}) return {};
    return {{moves_name, {largest_moves.begin(), largest_moves.end()}},
            {trials_name, std::vector<double>(trials.begin(), trials.end())},
            {accepted_name, {static_cast<double>(accepted)}},
            {earliest_trial_name, {after_its_trial(file)}}};
}

}  // namespace

std::string MigratingReader::stored_name(const std::string& name) const {
    for (const MovedField& field : moved_fields) {
        if (name == array_of_field(field.name, field.group) && has_member(field.former_place))
            return stored_name(field.former_place);
    }
    if (version_ >= 3) return name;
    for (const auto& [present, former] : names_before_format_3) {
        if (name.starts_with(present)) return std::string(former) + name.substr(present.size());
    }
    return name;
}

AtomArrays MigratingReader::outlines(const std::string& group) const {
    std::vector<std::string> names;
    if (has_member(group)) names = file_.members_of(stored_name(group));
    for (const MovedField& field : moved_fields) {
        if (field.group == group && has_member(field.former_place)) names.emplace_back(field.name);
    }
    AtomArrays arrays;
    for (const std::string& name : names) {
        const std::string place = array_of_field(name, group);
        const std::size_t width = file_.width_of(stored_name(place));
        if (dataset(place, row_of_doubles(width)).rows() > 0) arrays[name].width = width;
    }
    return arrays;
}

AtomArrays MigratingReader::atom_arrays(const std::string& group) const {
    AtomArrays arrays = outlines(group);
    for (auto& [name, array] : arrays) {
        const hdf5::Dataset found = dataset(array_of_field(name, group), row_of_doubles(array.width));
        array.numbers.resize(found.rows() * array.width);
        found.read(0, found.rows(), array.numbers.data());
    }
    return arrays;
}

std::map<std::string, FileMark> MigratingReader::file_marks() const {
    std::map<std::string, FileMark> marks;
    if (file_.has_member("files")) {
        for (const std::string& name : file_.members_of("files")) mark_fields(file_, "files/" + name, marks[name]);
    } else if (file_.has_member("thermo")) {  // older files have a group for each of three, whether or not it was begun
        mark_fields(file_, "thermo", marks[results::thermo]);
        mark_fields(file_, "trajectory", marks[results::trajectory]);
        mark_fields(file_, "msd", marks[results::msd]);
    }
    std::erase_if(marks, [](const auto& entry) { return entry.second.bytes == 0; });
    return marks;
}

ModuleStates MigratingReader::module_states() const {
    if (version_ < 3) return module_states_before_format_3(file_);
    ModuleStates states;
    if (!file_.has_member("modules")) return states;
    for (const std::string& module : file_.members_of("modules")) {
        for (const std::string& array : file_.members_of("modules/" + module)) {
            const std::string name = fmt::format("{}/{}", module, array);
            file_.field("modules/" + name, states[name]);
        }
        if (module == "barostat") states.try_emplace(earliest_trial_name, 1, after_its_trial(file_));
    }
    return states;
}

}  // namespace quadrel::md

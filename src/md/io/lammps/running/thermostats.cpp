#include "md/io/lammps/running/thermostats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

/// The atoms of the run file's selection "group NAME". It takes no heed of letter case, and some signs end a name.
void add_selected(const std::string& name, const Structure& structure, LammpsGroups::Members& selected) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
    const auto group = std::ranges::find(structure.groups, lower_case(name),
                                         [](const IndexGroup& each) { return lower_case(each.name); });
    if (group == structure.groups.end() || !std::ranges::all_of(name, is_plain)) return;
    for (const std::uint32_t id : group->ids) selected[id] = true;
}

}  // namespace

LammpsThermostat LammpsThermostats::thermostat_of(const Acting& acting, const Atoms& atoms) const {
    const auto& [fix, members] = acting;
    LammpsThermostat thermostat = *fix.thermostat;
    if (!fix.target_variable.empty())
        thermostat.first_temperature = thermostat.temperature = script_.number(fix.target_variable);

    // Rescaling of all atoms leaves out their flow by itself.
    const bool has_all = covers(members, atoms.free);
    const bool has_bias = fix.measured && (fix.measured->axes != all_axes || fix.measured->leaves_out_flow);
    if (!fix.measured || (has_bias && thermostat.is_langevin) || (fix.measured->leaves_out_flow && !has_all)) {
        thermostat.unsupported = {fmt::format("fix {} with the temperature that fix_modify gives it", fix.style),
                                  fix.place};
        return thermostat;
    }
    thermostat.axes = fix.measured->axes;

    const std::optional<Members> measured = groups_.find(fix.measured->group);
    if (measured && !thermostat.is_langevin) {
        if (*measured != members && !(has_all && covers(*measured, atoms.free)))
            thermostat.doubt = "it goes by the temperature of other atoms than it acts on, and here by their own";
        if (!covers(atoms.free, *measured))
            thermostat.doubt = "its temperature counts atoms that do not move, so in LAMMPS the others are hotter";
        if (computes_.has_other_freedoms(fix.compute))
            thermostat.doubt = "compute_modify changes the degrees of freedom that its temperature counts";
    }
    for (std::size_t id = 0; id < members.size(); ++id) {
        if (!members[id] || (atoms.coasting_axes[id] & thermostat.axes) == 0) continue;
        if (thermostat.is_langevin) {
            thermostat.unsupported = {fmt::format("fix {} on atoms that coast under fix setforce", fix.style),
                                      fix.place};
            break;
        }
        thermostat.doubt =
            "it acts along axes on which fix setforce holds its atoms, and LAMMPS counts those otherwise";
    }
    Members unheld = atoms.held;
    unheld.flip();
    if (fix.style == "langevin" && !covers(unheld, members))
        thermostat.doubt = "if it follows the fix that holds some of its atoms, LAMMPS shakes those too";
    return thermostat;
}

void LammpsThermostats::choose(const std::vector<Acting>& fixes, const Atoms& atoms, std::size_t index,
                               LammpsStage& stage) {
    if (fixes.empty()) return;
    const LammpsFix& first = fixes.front().fix;
    LammpsThermostat& one = stage.thermostat.emplace(thermostat_of(fixes.front(), atoms));
    Members reached(atoms.free.size());
    bool are_alike = true;
    for (const Acting& acting : fixes) {
        const LammpsFix& fix = acting.fix;
        const LammpsThermostat other = thermostat_of(acting, atoms);
        const bool has_same_temperature =
            one.first_temperature == other.first_temperature && one.temperature == other.temperature;
        const bool has_same_atoms =
            fix.group == first.group && fix.measured && first.measured && one.axes == other.axes;
        if (!has_same_temperature && !has_same_atoms) {
            fix.place.refuse(fmt::format("fix {} at another temperature than the fix {} on the group {}", fix.style,
                                         first.style, quote(first.group)),
                             "a stage has one thermostat");
        }
        if (one.drag != other.drag) fix.place.refuse("fix brownian beside another thermostat or another drag");
        if (one.axes != other.axes) one.unsupported = {"a thermostat beside one along other axes", fix.place};
        if (!one.unsupported) one.unsupported = other.unsupported;
        if (one.doubt.empty()) one.doubt = other.doubt;
        if (std::ranges::count(one.groups, fix.group) == 0) one.groups.push_back(fix.group);
        unite(reached, acting.members);
        are_alike = are_alike && has_same_temperature && one.style == other.style && one.time == other.time;
    }
    if (one.drag && !covers(reached, atoms.free))
        first.place.refuse("fix brownian on only some of the atoms that move");
    if (!are_alike)
        stage.doubts.emplace_back(fmt::format(
            "the input has several thermostats at once, and here the fix {} acts on the atoms of all", first.style));
    reached_[index] = {std::move(reached), first.place};
}

void LammpsThermostats::settle_groups(const Structure& structure, std::vector<LammpsStage>& stages) const {
    Members moving = structure.frozen;
    moving.resize(structure.size());
    moving.flip();
    for (const auto& [index, reached] : reached_) {
        LammpsThermostat& thermostat = *stages[index].thermostat;
        if (covers(reached.value, moving)) thermostat.groups.clear();
        if (thermostat.groups.empty() || thermostat.unsupported) continue;

        Members selected(moving.size());
        for (const std::string& name : thermostat.groups) add_selected(name, structure, selected);
        if (selected != reached.value)
            thermostat.unsupported = {"a thermostat on a group that changes later, or has no plain name of its own",
                                      reached.place};
    }
}

}  // namespace quadrel::md

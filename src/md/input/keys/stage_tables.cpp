#include "md/input/keys/stage_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <set>

#include "base/words.hpp"
#include "md/input/keys/axes_and_ramps.hpp"
#include "md/input/keys/collision_tables.hpp"
#include "md/input/keys/restraint_tables.hpp"
#include "md/input/selection/selection.hpp"

namespace quadrel::md {
namespace {

void read_thermostat(const Setting& table, Stage& stage) {
    const Setting& kind = table.at("kind");
    const std::string name = lower_case(kind.text());
    if (!is_one_of(name, "langevin rescale")) {
        kind.place().refuse("the thermostat " + quote(kind.text()),
                            R"(it takes kind = "langevin", or "rescale" for stochastic velocity rescaling)");
    }
    const bool rescales = name == "rescale";
    if (const Setting* stray = table.find(rescales ? "friction" : "time")) {
        stray->fail(fmt::format("is not for kind = {}, which takes `{}`", quote(name), rescales ? "time" : "friction"));
    }
    const Ramp temperature = read_ramp(table.at("temperature"), &Setting::non_negative);
    const Setting* axes = table.find("axes");
    if (rescales) {
        stage.rescaling = {temperature, table.at("time").positive()};
        if (axes != nullptr) stage.rescaling->axes = read_axes(*axes);
    } else {
        if (axes != nullptr)
            axes->place().refuse("a Langevin thermostat along some axes", R"(kind = "rescale" takes them)");
        stage.dynamics.thermostat = {temperature, table.at("friction").non_negative()};
    }
}

/// Keys that the table leaves out keep their values in `barostat`.
Barostat read_barostat(const Setting& table, const Stage& stage, Barostat barostat) {
    if (const Setting* pressure = table.find("pressure")) barostat.pressure = read_ramp(*pressure, &Setting::real);
    if (const Setting* kind = table.find("kind")) {
        const std::string name = kind->choice("isotropic semi-isotropic anisotropic", "triclinic flexible");
        barostat.coupling = static_cast<Coupling>(std::ranges::find(coupling_names, name) - coupling_names.begin());
    }
    if (const Setting* axes = table.find("axes")) barostat.axes = read_axes(*axes);
    if (const Setting* tension = table.find("surface_tension"))
        barostat.surface_tension = read_ramp(*tension, &Setting::real);
    if (const Setting* every = table.find("every")) barostat.every = every->whole(1);
    barostat.temperature = held_temperature(stage);
    if (barostat.temperature == 0) table.fail("needs a thermostat in the same stage that holds a temperature above 0");
    return barostat;
}

Stage read_minimization(const Setting& table) {
    const Setting& minimize = table.at("minimize");
    for (const Setting& entry : table.entries()) {
        if (!is_one_of(entry.key(), "minimize name restraints"))
            entry.fail("does not go with `minimize`; start another [[stage]] for the steps");
    }
    const Setting* limit = minimize.find("max_iterations");
    Stage stage;
    stage.minimize = {minimize.at("max_force").positive(), limit != nullptr ? limit->whole(1) : 0};
    return stage;
}

/// A stage's name becomes part of the names of files.
std::string read_name(const Setting& name) {
    constexpr std::size_t longest = 64;
    const std::string& text = name.text();
    const auto is_allowed = [](unsigned char c) {
        return c >= 0x80 || std::isalnum(c) != 0 ||
               std::string_view("_-. ").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (text.empty() || text.size() > longest || !std::ranges::all_of(text, is_allowed)) {
        name.fail(
            fmt::format("= {} goes into the names of files, so it must be 1 to {} letters, digits, spaces, _, - or .",
                        quote(text), longest));
    }
    return text;
}

void read_stiffnesses(const Setting& table, const std::vector<RestraintSet>& sets, Stage& stage) {
    for (const Setting& entry : table.entries()) {
        const auto set = std::ranges::find(sets, entry.key(), &RestraintSet::name);
        if (set == sets.end()) {
            Words names;
            for (const RestraintSet& each : sets) names.emplace_back(each.name);
            entry.place().fail(fmt::format("no [[restraint]] has name = {}; {}", quote(entry.key()),
                                           sets.empty() ? "give one that name" : "use " + quote_list(names, "or")));
        }
        if (stage.minimize && is_ramp(entry))
            entry.fail("takes no ramp, since minimising takes no steps; give a number");
        stage.dynamics.stiffnesses.at(set - sets.begin()) = read_ramp(entry, &Setting::non_negative);
    }
}

Stage read_stage(const Setting& table) {
    if (table.find("minimize") != nullptr) return read_minimization(table);

    Stage stage;
    stage.steps = table.at("steps").whole(0);
    stage.dynamics.dt = table.at("dt").positive();
    if (const Setting* interval = table.find("remove_drift_every")) stage.remove_drift_every = interval->whole(0);
    if (const Setting* integrator = table.find("integrator")) {
        const std::string name = integrator->choice("verlet euler brownian");
        stage.dynamics.integrator =
            static_cast<Integrator>(std::ranges::find(integrator_names, name) - integrator_names.begin());
    }
    if (const Setting* thermostat = table.find("thermostat")) {
        if (stage.dynamics.integrator == Integrator::euler) {
            thermostat->fail(R"(needs integrator = "verlet"; "euler" takes no thermostat)");
        }
        read_thermostat(*thermostat, stage);
    }
    if (stage.dynamics.integrator == Integrator::brownian &&
        stage.dynamics.thermostat.value_or(Langevin{}).friction == 0)
        table.at("integrator").fail(R"(= "brownian" needs a thermostat of kind = "langevin", with a friction above 0)");
    if (const Setting* compress = table.find("compress")) stage.compression = read_compression(*compress, stage.steps);
    if (const Setting* barostat = table.find("barostat"); barostat != nullptr && !barostat->is_false()) {
        stage.barostat = read_barostat(*barostat, stage, {});  // until the system is known
    }
    return stage;
}

void inherit_barostat(const Setting& table, Structure& structure, Stage& stage) {
    const auto& [stated, place] = *structure.barostat;
    const Setting* own = table.find("barostat");
    stage.barostat = own != nullptr ? read_barostat(*own, stage, stated) : stated;
    stage.barostat->temperature = held_temperature(stage);
    if (stage.barostat->temperature == 0) {
        table.fail(fmt::format("needs a thermostat for the barostat in {}; or set barostat = false", place.file));
    }
    const Ramp held = stage.barostat->temperature;
    if (held == stated.temperature) return;
    structure.notes.push_back(table.place().say(
        fmt::format("the barostat of {} works at this stage's temperature of {}, not at its own of {}", place.file,
                    held.changes() ? fmt::format("{} to {}", held.from, held.to) : fmt::format("{}", held.to),
                    stated.temperature.to)));
}

}  // namespace

std::vector<Stage> read_stages(const Setting& run_file) {
    std::vector<Stage> stages;
    std::int64_t steps_left = std::numeric_limits<std::int64_t>::max();
    const std::vector<RestraintSet> sets = read_restraint_sets(run_file);
    std::set<std::string> names;  // in lower case, as some file systems see them
    for (const Setting& table : run_file.tables("stage")) {
        Stage& stage = stages.emplace_back(read_stage(table));
        const Setting* name = table.find("name");
        stage.name = name != nullptr ? read_name(*name) : std::to_string(stages.size());
        if (!names.insert(lower_case(stage.name)).second) {
            (name != nullptr ? *name : table)
                .place()
                .fail(fmt::format("an earlier stage is called {} too; choose another name", quote(stage.name)));
        }
        if (const Setting* stiffnesses = table.find("restraints")) read_stiffnesses(*stiffnesses, sets, stage);
        if (stages.back().steps > steps_left)
            table.at("steps").fail("takes the total over the limit of 2^63 - 1 steps");
        steps_left -= stages.back().steps;
    }
    return stages;
}

void select_for_thermostats(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure, RunSpec& spec) {
    constexpr std::size_t most_groups = 8;  // the bits of System::thermostat_groups
    std::vector<std::string> selections;
    const std::span<const Setting> tables = run_file.tables("stage");
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const Setting* thermostat = tables[i].find("thermostat");
        const Setting* atoms = thermostat != nullptr ? thermostat->find("atoms") : nullptr;
        if (atoms == nullptr) continue;
        const auto index = static_cast<std::size_t>(std::ranges::find(selections, atoms->text()) - selections.begin());
        if (index == most_groups)
            atoms->fail(fmt::format("is one selection too many; thermostats may have {}", most_groups));
        const std::uint32_t group = spec.stages[i].dynamics.thermostat_group = 1U << index;
        if (index < selections.size()) continue;
        selections.push_back(atoms->text());
        spec.system.thermostat_groups.resize(structure.size());
        for (const std::uint32_t id : select_atoms(*atoms, structure, hydrogens, Massless::included))
            spec.system.thermostat_groups[id] |= group;
    }
}

void inherit_stage_settings(const Setting& run_file, Structure& structure, std::vector<Stage>& stages) {
    const std::span<const Setting> tables = run_file.tables("stage");
    for (std::size_t i = 0; i < stages.size(); ++i) {
        if (stages[i].minimize) continue;
        if (tables[i].find("remove_drift_every") == nullptr)
            stages[i].remove_drift_every = structure.remove_drift_every;
        const Setting* own = tables[i].find("barostat");
        if (own != nullptr && own->is_false()) continue;
        if (structure.barostat) {
            inherit_barostat(tables[i], structure, stages[i]);
        } else if (own != nullptr) {
            const Barostat unstated = structure.idle_barostat
                                          ? *structure.idle_barostat
                                          : Barostat{read_ramp(own->at("pressure"), &Setting::real)};
            stages[i].barostat = read_barostat(*own, stages[i], unstated);
        }
    }
}

}  // namespace quadrel::md

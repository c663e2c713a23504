#include "md/io/lammps/running/running.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "md/io/lammps/commands.hpp"

namespace quadrel::md {
namespace {

/// Each goes through all the atoms.
constexpr std::size_t max_runs = 10'000;

/// `run ... start N1 stop N2` spreads each ramp over the steps from N1 to N2. This cuts one down to a part of it, given
/// as shares.
void take_part_of_ramp(std::optional<double>& first, std::optional<double>& last, std::array<double, 2> shares) {
    if (first && last)
        std::tie(first, last) = std::pair(std::lerp(*first, *last, shares[0]), std::lerp(*first, *last, shares[1]));
}

}  // namespace

void LammpsRunning::set_units(const LammpsUnits& units) {
    set_time_step(units.default_time_step);
    time_step_.is_stated = false;
}

void LammpsRunning::set_time_step(std::optional<double> step) {
    time_step_ = {step > 0 ? step : std::nullopt, true, {}};
}

/// Under rRESPA the time step is that of the slowest forces. Here all forces take the innermost step.
LammpsTimeStep LammpsRunning::time_step() const {
    if (inner_steps_ == 1 || !time_step_.value) return time_step_;
    if (inner_steps_ == 0) return {std::nullopt, true, {}};
    return {*time_step_.value / inner_steps_, true,
            "the innermost step of run_style respa, so as many cover less time"};
}

/// `respa N n1 n2 ...` has N - 1 ratios of one level's step to the next.
void LammpsRunning::set_run_style(Arguments words) {
    inner_steps_ = 1;
    if (words.size() < 2 || !words[0].starts_with("respa")) return;
    const auto levels = static_cast<std::size_t>(script_.count(words[1]).value_or(0));
    if (levels == 0 || levels >= words.size()) inner_steps_ = 0;
    for (std::size_t k = 2; k <= levels && inner_steps_ > 0; ++k) {
        inner_steps_ *= static_cast<double>(script_.count(words[k]).value_or(0));
    }
}

const LammpsFix& LammpsRunning::add_fix() {
    LammpsFix fix = read_lammps_fix(script_);
    if (fixes_.size() == max_fixes) fix.place.fail(fmt::format("there are over {} fixes at once", max_fixes));
    return fixes_[std::string(script_.lenient_arguments()[0])] = std::move(fix);
}

void LammpsRunning::remove_fix(std::string_view id) {
    fixes_.erase(std::string(id));
}

void LammpsRunning::follow() {
    const std::string& name = script_.name();
    if (!is_one_of(
            name,
            "timestep reset_timestep run_style compute compute_modify fix_modify minimize run thermo dump undump"))
        return;
    const Arguments words = script_.lenient_arguments();
    if (words.empty()) script_.place().fail(name + " needs an argument");
    if (name == "timestep") set_time_step(script_.number(words[0]));
    if (name == "reset_timestep") clock_ = script_.count(words[0]);
    if (name == "run_style") set_run_style(words);
    if (name == "compute") computes_.define(words);
    if (name == "compute_modify") computes_.modify(words);
    if (name == "fix_modify") modify_fix(words);
    if (name == "minimize") minimize(words);
    if (name == "run") run(words);
    if (is_one_of(name, "thermo dump undump")) follow_output(words);
    if (protocol_.stages.size() > max_runs)
        script_.place().fail(fmt::format("there are over {} runs and minimisations", max_runs));
}

/// `thermo N`, `dump ID group style N file` and `undump ID`. Dumps of pictures and of bonds are no trajectories.
void LammpsRunning::follow_output(Arguments words) {
    LammpsOutput& output = protocol_.output;
    if (script_.name() == "thermo") {
        output.thermo_every = script_.count(words[0]) > 0 ? script_.count(words[0]) : std::nullopt;
    } else if (script_.name() == "undump" && words[0] == dump_id_) {
        dump_id_.clear();
        output.dump_every = 0;
    } else if (script_.name() == "dump" && words.size() > 3 && dump_id_.empty() &&
               !is_one_of(words[2], "image movie local grid")) {
        dump_id_ = words[0];
        output.dump_every = script_.count(words[3]);
        output.dump_style = words[2];
    }
}

/// `fix_modify ID keyword value ...`. Of the keywords, only `temp` changes what a fix does to the atoms.
void LammpsRunning::modify_fix(Arguments words) {
    const auto fix = fixes_.find(words[0]);
    for (std::size_t k = 1; fix != fixes_.end() && k + 1 < words.size(); ++k) {
        if (words[k] != "temp") continue;
        const std::string_view compute = words[++k];
        const bool is_of_a_fix = compute.ends_with("_temp");
        if (!computes_.has(compute) && !is_of_a_fix) script_.place().fail("there is no compute " + quote(compute));
        fix->second.compute = compute;
        fix->second.measured = computes_.temperature(compute);
    }
}

/// `minimize etol ftol maxiter maxeval`. Each iteration counts as a step, and only LAMMPS knows how many it takes.
void LammpsRunning::minimize(Arguments words) {
    LammpsStage stage;
    stage.minimizes = true;
    if (words.size() > 2) {
        stage.force_tolerance = script_.number(words[1]);
        stage.steps = script_.count(words[2]);
    }
    force_fixes_.note_run(false);
    if (stage.steps == 0) return;
    protocol_.stages.push_back(std::move(stage));
    clock_.reset();
}

void LammpsRunning::run(Arguments words) {
    std::optional<std::int64_t> steps = script_.count(words[0]);
    const std::optional<std::int64_t> start = clock_;
    if (std::ranges::count(words, "upto") > 0) {
        clock_ = steps;
        steps = steps && start && *steps >= *start ? std::optional(*steps - *start) : std::nullopt;
    } else {
        const bool is_known = steps && start && *steps <= std::numeric_limits<std::int64_t>::max() - *start;
        clock_ = is_known ? std::optional(*start + *steps) : std::nullopt;
    }
    const bool moves = steps != 0 && add_stage(steps);
    force_fixes_.note_run(moves);
    if (!moves) return;

    const auto step_after = [&](std::string_view keyword, std::optional<std::int64_t> otherwise) {
        const auto found = std::ranges::find(words, keyword);
        return words.end() - found > 1 ? script_.count(found[1]) : otherwise;
    };
    const std::optional<std::int64_t> first = step_after("start", start);
    const std::optional<std::int64_t> last = step_after("stop", clock_);
    if (first == start && last == clock_) return;
    LammpsStage& stage = protocol_.stages.back();
    if (!first || !last || !start || !clock_ || *last <= *first) {
        stage.doubts.emplace_back("any ramp of the input goes on over several runs, by a share that is not known");
        return;
    }
    const auto share_at = [&](std::int64_t step) {
        return static_cast<double>(step - *first) / static_cast<double>(*last - *first);
    };
    const std::array shares{share_at(*start), share_at(*clock_)};
    if (stage.thermostat) take_part_of_ramp(stage.thermostat->first_temperature, stage.thermostat->temperature, shares);
    if (stage.barostat) take_part_of_ramp(stage.barostat->first_pressure, stage.barostat->pressure, shares);
}

bool LammpsRunning::add_stage(std::optional<std::int64_t> steps) {
    LammpsStage stage;
    std::optional<Members> moving = integrated_atoms(stage);
    if (!moving) return false;
    if (late_push_) {
        late_push_->refuse("setting atoms on a course with velocity after a run",
                           "save the state with write_data, and start another input from that");
    }
    if (moving_ && moving_->value != *moving) {
        script_.place().refuse("a change between runs of the atoms that fixes integrate", advice_on_changes);
    }
    stage.steps = steps;
    stage.time_step = time_step();
    stage.output = protocol_.output;
    Members free = force_fixes_.held();
    for (std::size_t id = 0; id < free.size(); ++id) free[id] = !free[id] && (*moving)[id];
    std::vector<LammpsThermostats::Acting> with_thermostats;
    for (const auto& [id, fix] : fixes_) {
        if (fix.thermostat)
            with_thermostats.push_back(
                {fix, fix.integrates ? members_of_integrator(fix) : groups_.members(fix.group, fix.place)});
    }
    thermostats_.choose(with_thermostats, {free, force_fixes_.held(), force_fixes_.coasting_axes()},
                        protocol_.stages.size(), stage);
    integrators_.clear();
    for (const auto& [id, fix] : fixes_) {
        refuse_holding(fix, free);
        if (fix.integrates) integrators_.push_back(fix);
        if (fix.barostat) stage.barostat = fix.barostat;
        if (fix.remove_drift_every > 0) stage.remove_drift_every = fix.remove_drift_every;
        if (!fix.doubt.empty()) stage.doubts.push_back(fix.doubt);
    }
    if (std::exchange(velocities_were_reset_, false)) {
        stage.doubts.emplace_back("the input resets the velocities before this run, and a stage does not");
    }
    protocol_.stages.push_back(std::move(stage));
    moving_ = {std::move(*moving), integrators_.back().place};
    return true;
}

/// If one fix integrates a group that cannot be worked out, and another all the other atoms, it does not matter where
/// the line runs. The first is then taken to have none, and the second all.
LammpsGroups::Members LammpsRunning::members_of_integrator(const LammpsFix& fix) const {
    if (std::optional<Members> known = groups_.find(fix.group)) return std::move(*known);
    for (const auto& [id, other] : fixes_) {
        if (!other.integrates) continue;
        const bool is_rest = groups_.is_rest_of(fix.group, other.group);
        if (is_rest || groups_.is_rest_of(other.group, fix.group)) return Members(groups_.atom_count(), is_rest);
    }
    return groups_.members(fix.group, fix.place);
}

std::optional<LammpsGroups::Members> LammpsRunning::integrated_atoms(LammpsStage& stage) const {
    std::optional<Members> moving;
    std::ptrdiff_t with_repeats = 0;
    for (const auto& [id, fix] : fixes_) {
        if (!fix.integrates) continue;
        const Members members = members_of_integrator(fix);
        with_repeats += std::ranges::count(members, true);
        if (!moving) moving = members;
        unite(*moving, members);
    }
    if (moving && with_repeats > std::ranges::count(*moving, true)) {
        stage.doubts.emplace_back("two fixes integrate the same atoms, so LAMMPS moves them twice in each step");
    }
    return moving;
}

/// For all the atoms together, these fixes only choose the frame of reference. For a part, they hold it in place.
void LammpsRunning::refuse_holding(const LammpsFix& fix, const Members& moving) const {
    const auto refuse = [&](std::string_view group) {
        fix.place.refuse(fmt::format("fix {} on the group {}", fix.style, quote(group)),
                         "it would hold those atoms against the others; use a [[restraint]] in the run file");
    };
    if (fix.style == "momentum" && std::ranges::any_of(force_fixes_.coasting_axes(), std::identity{}))
        fix.place.refuse("fix momentum beside atoms that coast under fix setforce");
    if (fix.style == "momentum" && !covers(groups_.members(fix.group, fix.place), moving)) refuse(fix.group);
    if (fix.style == "recenter" && std::ranges::count(groups_.members(fix.shifted_group, fix.place), false) > 0) {
        refuse(fix.shifted_group);
    }
}

void LammpsRunning::add_late_velocity(const VelocityCommand& command) {
    const auto is_push = [](const std::optional<double>& component) { return component.value_or(0) != 0; };
    if (command.kind == VelocityCommand::Kind::set &&
        (!command.fault.empty() || std::ranges::any_of(command.components, is_push))) {
        late_push_ = command.place;
    }
    velocities_were_reset_ = true;
}

/// Grains spin only under an integrator for spheres.
void LammpsRunning::settle_spins(Structure& structure) {
    for (const LammpsFix& fix : integrators_) {
        if (fix.style != "nve/sphere")
            fix.place.refuse(fmt::format("fix {} on grains", fix.style), "they take nve/sphere");
        if (fix.spins_discs) structure.grains->value.inertia = 0.5;
    }
}

/// A stage's friction is a rate, so it gives all atoms the same drag only if they have the same mass.
void LammpsRunning::settle_drag(const Structure& structure) {
    for (LammpsStage& stage : protocol_.stages) {
        if (!stage.thermostat || !stage.thermostat->drag) continue;
        std::set<double> masses;
        for (std::size_t id = 0; id < structure.size(); ++id) {
            if (!moving_->value[id]) continue;
            masses.insert(structure.masses.empty() ? structure.species[structure.types[id]].mass.value_or(1)
                                                   : structure.masses[id]);
        }
        if (masses.size() != 1)
            moving_->place.refuse("fix brownian on atoms of different masses",
                                  "the masses do not matter there, so make them equal");
        stage.thermostat->time = *masses.begin() / protocol_.units.mass / *stage.thermostat->drag;
    }
}

LammpsProtocol LammpsRunning::finish(const LammpsUnits& units, Structure& structure) && {
    if (!moving_ && add_stage(std::nullopt) && protocol_.stages.size() == 1) force_fixes_.note_run(true);
    protocol_.units = units;
    if (structure.grains) settle_spins(structure);
    settle_drag(structure);
    for (LammpsStage& stage : protocol_.stages) {
        if (!stage.minimizes) protocol_.output = stage.output;
        if (stage.minimizes && force_fixes_.differ_in_a_minimization())
            stage.doubts.emplace_back("the input minimises with other walls, fields or held atoms than it runs with");
    }
    protocol_.last_time_step = time_step();
    const std::ptrdiff_t frozen = moving_ ? std::ranges::count(moving_->value, false) : 0;
    if (frozen > 0) {
        structure.frozen = std::move(moving_->value);
        structure.frozen.flip();
        structure.notes.push_back(moving_->place.say(
            fmt::format("no fix integrates {} of the {} atoms, so as in LAMMPS they stay where they are", frozen,
                        structure.size())));
    }
    force_fixes_.finish();
    structure.groups = groups_.known();
    thermostats_.settle_groups(structure, protocol_.stages);
    return std::move(protocol_);
}

}  // namespace quadrel::md

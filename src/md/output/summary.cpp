#include "md/output/summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "md/output/summary_json.hpp"
#include "md/physics/integrate/barostat.hpp"

namespace quadrel::md {

namespace {

/// JSON has no infinity: an infinite cutoff or dielectric comes out as null.
using Json = nlohmann::ordered_json;

Json describe(const ForceField& field) {
    Json forces{{"cutoff", field.range()},
                {"switch", field.switch_distance ? Json(*field.switch_distance) : Json()},
                {"shift", field.shift},
                {"tail_correction", field.tail_correction},
                {"coulomb", field.coulomb.method == CoulombMethod::none ? "none" : "plain"}};
    if (field.switch_distance)
        forces["switch_function"] = switch_shape_names.at(static_cast<std::size_t>(field.switch_shape));
    if (field.coulomb.permittivity != 1) forces["permittivity"] = field.coulomb.permittivity;
    if (field.coulomb.method == CoulombMethod::reaction_field) {
        forces["coulomb"] = "reaction-field";
        forces["dielectric"] = field.coulomb.dielectric;
    }
    if (field.coulomb.method == CoulombMethod::pme) {
        forces["coulomb"] = "pme";
        forces["tolerance"] = field.coulomb.tolerance;
    }
    return forces;
}

/// As a run file has it.
Json describe(Ramp ramp) {
    return ramp.changes() ? Json{{"from", ramp.from}, {"to", ramp.to}} : Json(ramp.to);
}

Json describe(const OutputRequest& output) {
    return {{"thermo_every", output.thermo_every},
            {"trajectory_every", output.trajectory_every},
            {"trajectory_format", name_of(output.trajectory_format)}};
}

Json describe(const ScheduledStage& scheduled) {
    const Stage& stage = scheduled.stage;
    Json entry{{"steps", stage.steps},
               {"dt", stage.dynamics.dt},
               {"integrator", integrator_names.at(static_cast<std::size_t>(stage.dynamics.integrator))},
               {"remove_drift_every", stage.remove_drift_every}};
    if (const std::optional<Langevin>& bath = stage.dynamics.thermostat) {
        entry["thermostat"] = {
            {"kind", "langevin"}, {"temperature", describe(bath->temperature)}, {"friction", bath->friction}};
    }
    if (const std::optional<Rescaling>& bath = stage.dynamics.updates.rescaling) {
        entry["thermostat"] = {{"kind", "rescale"},
                               {"temperature", describe(bath->temperature)},
                               {"time", bath->time},
                               {"every", bath->every}};
    }
    if (const std::optional<Compression>& goal = stage.compression)
        entry["compress"] = {{"rate", goal->rate}, {"packing", goal->packing}, {"jammed", goal->jammed}};
    if (const std::optional<Barostat>& bath =
            stage.has_core_barostat() ? stage.barostat : stage.dynamics.updates.barostat) {
        entry["barostat"] = {{"kind", name_of(bath->coupling)},
                             {"axes", letters_of(bath->axes)},
                             {"pressure", describe(bath->pressure)},
                             {"surface_tension", describe(bath->surface_tension)},
                             {"temperature", describe(bath->temperature)},
                             {"every", bath->every}};
    }
    if (stage.output) entry["output"] = describe(*stage.output);
    return entry;
}

Json describe(const Minimization& goal) {
    return {{"minimize", {{"max_force", goal.max_force}, {"max_iterations", goal.max_iterations}}}};
}

Json describe_stages(const Schedule& schedule, const std::vector<RestraintSet>& sets) {
    auto scheduled = schedule.dynamics_stages().begin();
    Json list = Json::array();
    for (const Stage& stage : schedule.stages()) {
        Json entry{{"name", stage.name}};
        entry.update(stage.minimize ? describe(*stage.minimize) : describe(*scheduled++));
        for (std::size_t set = 0; set < sets.size(); ++set)
            entry["restraints"][sets[set].name] =
                describe(stage.dynamics.stiffnesses[set].value_or(sets[set].stiffness));
        list.push_back(entry);
    }
    return list;
}

Json describe(const Minimum& minimum) {
    return {{"step", minimum.step},
            {"iterations", minimum.iterations},
            {"largest_force", minimum.largest_force},
            {"converged", minimum.converged}};
}

/// Null if the run has no Monte Carlo barostat.
Json describe_barostat(const Stepper& stepper) {
    if (!stepper.schedule().has_barostat() || stepper.system().cores_may_grow) return {};
    const kernels::BarostatTuning tuning = saved_tuning({}, stepper.module_states());
    return {{"trials", std::llround(std::reduce(std::begin(tuning.trials), std::end(tuning.trials)))},
            {"accepted", std::llround(tuning.accepted)}};
}

Json describe(Vec3 vector) {
    return {vector.x, vector.y, vector.z};
}

/// JSON has no infinity, so such a friction is the text "inf".
Json describe(const Roughness& roughness) {
    return {{"friction", std::isinf(roughness.friction) ? Json("inf") : Json(roughness.friction)},
            {"tangential_restitution", roughness.tangential_restitution}};
}

Json describe(const Wall& wall) {
    Json entry{{"kind", wall.is_hard() ? "hard" : wall_shape_names.at(static_cast<std::size_t>(wall.shape))},
               {"normal", describe(wall.normal)},
               {"offset", wall.offset}};
    if (wall.is_hard()) {
        entry["restitution"] = wall.restitution;
        if (wall.roughness.acts()) entry.update(describe(wall.roughness));
        if (wall.amplitude != 0) entry["shake"] = {{"amplitude", wall.amplitude}, {"frequency", wall.frequency}};
        if (wall.kt > 0) entry["kt"] = wall.kt;
    } else {
        entry.update({{"sigma", wall.sigma}, {"epsilon", wall.epsilon}, {"cutoff", wall.cutoff}});
    }
    return entry;
}

Json describe(const AnalysisRequest& analysis) {
    return {{"start", analysis.start},
            {"rdf_every", analysis.rdf_every},
            {"rdf_range", analysis.rdf_range},
            {"rdf_bins", analysis.rdf_bins},
            {"msd_every", analysis.msd_every},
            {"rmsd_every", analysis.rmsd.every},
            {"gyration_every", analysis.gyration.every},
            {"structure_factor_every", analysis.structure_factor.every},
            {"relaxation_every", analysis.relaxation.every},
            {"relaxation_k", analysis.relaxation.k},
            {"profile_every", analysis.profile.every},
            {"viscosity_every", analysis.viscosity_every},
            {"pressure_tensor", analysis.pressure_tensor}};
}

template <typename Item>
Json describe(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(describe(item));
    return list;
}

/// Null if no atom has a hard core.
Json describe_cores(const System& system) {
    if (system.diameters.empty()) return {};
    const auto [smallest, largest] = std::ranges::minmax(system.diameters);
    Json cores{{"restitution", system.restitution}, {"smallest_diameter", smallest}, {"largest_diameter", largest}};
    if (system.roughness.acts()) cores.update(describe(system.roughness));
    if (!system.wells.empty()) cores["widest_well"] = system.collision_range();
    return cores;
}

/// Null if there are none.
Json describe_grains(const System& system) {
    if (!system.grains) return {};
    const ContactLaw& law = system.grains->law;
    return {{"model", law.is_hertzian ? "hertz" : "hooke"},
            {"stiffness", law.stiffness},
            {"tangential_stiffness", law.tangential_stiffness},
            {"damping", law.damping},
            {"tangential_damping", law.tangential_damping},
            {"friction", law.friction},
            {"walls", system.grains->walls.size()}};
}

/// For each type, its sigma or the largest of its diameters.
std::vector<double> sizes_of_types(const System& system) {
    std::vector<double> sizes(system.force_field.type_count());
    for (std::uint32_t type = 0; type < sizes.size(); ++type) sizes[type] = system.force_field.pair(type, type).sigma;
    for (std::size_t id = 0; id < system.drawn_diameters().size(); ++id)
        sizes[system.types[id]] = std::max(sizes[system.types[id]], system.drawn_diameters()[id]);
    return sizes;
}

Json describe_settings(const RunSpec& spec, const Stepper& stepper) {
    Json files = Json::array();
    for (const std::filesystem::path& file : spec.files) files.push_back(file.string());
    Json plugin_forces = Json::array();
    for (const auto& force : spec.system.plugin_forces) plugin_forces.push_back(force->name());
    Json variables = Json::array();
    for (const CollectiveVariable& variable : spec.system.variables.list) variables.push_back(variable.name);
    const ExternalForces& external_forces = spec.system.external_forces;
    return {{"files", files},
            {"units", spec.system.units.name},
            {"dimensions", spec.system.dimensions},
            {"periodic", spec.system.box.periodic},
            {"types", spec.system.force_field.type_names},
            {"sizes", sizes_of_types(spec.system)},
            {"mass", std::reduce(spec.system.masses.begin(), spec.system.masses.end())},
            {"forces", describe(spec.system.force_field)},
            {"constraints", stepper.constraint_count()},
            {"virtual_sites", spec.system.topology.sites.size()},
            {"frozen_atoms", spec.system.frozen_count()},
            {"lipids", spec.lipids},
            {"collisions", describe_cores(spec.system)},
            {"collisions_conserve_energy", spec.system.collisions_conserve_energy()},
            {"grains", describe_grains(spec.system)},
            {"walls", describe(external_forces.walls)},
            {"field",
             {{"gravity", describe(external_forces.gravity)}, {"electric", describe(external_forces.electric_field)}}},
            {"implicit_solvent", spec.system.implicit_solvent ? Json(spec.system.implicit_solvent->model) : Json()},
            {"plugin_forces", plugin_forces},
            {"variables", variables},
            {"biases_do_work", spec.system.variables.are_driven()},
            {"stages", describe_stages(stepper.schedule(), spec.system.topology.restraint_sets)},
            {"analysis", describe(spec.analysis)},
            {"output", describe(spec.output)}};
}

Json describe_speed(const RunSpec& spec, const Schedule& schedule, const RunLeg& leg, double seconds) {
    Json speed{{"steps", leg.last_step - leg.first_step}, {"seconds", seconds}};
    if (leg.last_step == leg.first_step) return speed;
    const auto steps = static_cast<double>(leg.last_step - leg.first_step);
    speed["us_per_step"] = 1e6 * seconds / steps;
    speed["atom_steps_per_second"] = static_cast<double>(spec.system.size()) * steps / seconds;
    const double time = schedule.time_at(leg.last_step) - schedule.time_at(leg.first_step);
    if (const auto rate = ns_per_day(spec.system.units, time, seconds)) speed["ns_per_day"] = *rate;
    return speed;
}

/// The keys that summary.json and progress.json share, together with `particular`, the keys that only one of them has.
std::string summary_with(const Json& particular, const RunSpec& spec, const Stepper& stepper, const History& history,
                         double seconds) {
    const RunLeg& leg = history.legs.back();
    Json summary{{"version", leg.version},
                 {"atoms", spec.system.size()},
                 {"steps", stepper.step()},
                 {"time", stepper.schedule().time_at(stepper.step())}};
    summary.update(particular);
    summary.update({{"seed", spec.seed},
                    {"device", leg.device},
                    {"device_description", leg.device_description},
                    {"precision", leg.precision},
                    {"ranks", leg.ranks},
                    {"degrees_of_freedom", std::llround(stepper.degrees_of_freedom())},
                    {"minimizations", describe(stepper.minima())},
                    {"barostat", describe_barostat(stepper)},
                    {"speed", describe_speed(spec, stepper.schedule(), leg, seconds)},
                    {"settings", describe_settings(spec, stepper)},
                    {"notes", history.notes()},
                    {"warnings", history.warnings()}});
    add_history(summary, history);
    return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';  // paths need not be UTF-8
}

}  // namespace

std::optional<double> ns_per_day(const Units& units, double time, double seconds) {
    if (units != md_units || time == 0 || seconds == 0) return std::nullopt;
    return time / 1000 * 86400 / seconds;
}

std::string summarize_stop(const Stepper& stepper) {
    const Json summary{{"finished", false}, {"steps", stepper.step()}, {"last_step", stepper.schedule().last_step()}};
    return summary.dump(2) + '\n';
}

std::string summarize(const RunSpec& spec, Stepper& stepper, const History& history, double seconds) {
    const Thermo last_row = stepper.thermo();
    Json energy = last_row.terms;
    energy["total"] = last_row.potential;
    return summary_with({{"finished", true}, {"collisions", last_row.collisions}, {"energy", energy}}, spec, stepper,
                        history, seconds);
}

std::string summarize_progress(const RunSpec& spec, const Stepper& stepper, const History& history, double seconds,
                               std::string_view state) {
    return summary_with({{"finished", false}, {"state", state}, {"last_step", stepper.schedule().last_step()}}, spec,
                        stepper, history, seconds);
}

std::optional<EarlierRun> read_summary(const std::string& text) try {
    const Json summary = parse_summary(text);
    return EarlierRun{history_in(summary), summary.at("speed").at("seconds")};
} catch (const Json::exception&) {
    return std::nullopt;
}

}  // namespace quadrel::md

#include "md/input/keys/known_keys.hpp"

#include <array>

#include "base/known_keys.hpp"
#include "md/input/keys/axes_and_ramps.hpp"
#include "md/plugins/readers.hpp"

namespace quadrel::md {
namespace {

// These include the keys of features that are refused by name where their table is read.
constexpr TableKeys top_keys{
    "the top level",
    "units seed precision device threads system forces type pair restraint collisions grains wall field "
    "stage output analysis replicas variable bias alchemy" QUADREL_PLUGIN_NAMES};
constexpr TableKeys system_keys{
    "[system]",
    "file coordinates state lattice pack water dimensions periodic replicate temperature "
    "constraints hydrogen_mass frozen format coordinates_format settings parameters box index variables"};
constexpr TableKeys water_keys{"water", "model molecules density"};
constexpr TableKeys restraint_keys{"[[restraint]]", "name kind atoms stiffness axes centre flat_bottom defines"};
constexpr TableKeys lattice_keys{"lattice", "kind cells density packing fractions"};
constexpr TableKeys pack_keys{"pack", "counts fractions atoms fraction density aspect"};
constexpr TableKeys forces_keys{
    "[forces]", "cutoff switch switch_function shift tail_correction coulomb dielectric tolerance implicit"};
constexpr TableKeys implicit_keys{"implicit", "model salt surface"};
constexpr TableKeys type_keys{"[[type]]", "name mass sigma epsilon charge diameter polydispersity distribution"};
constexpr TableKeys pair_keys{"[[pair]]", "types sigma epsilon cutoff formula parameters from table wells"};
constexpr TableKeys collisions_keys{"[collisions]", "restitution friction tangential_restitution"};
constexpr TableKeys shake_keys{"shake", "amplitude frequency"};
constexpr TableKeys compress_keys{"compress", "rate packing jammed"};
constexpr TableKeys wall_keys{"[[wall]]",
                              "kind face normal point restitution friction tangential_restitution shake temperature "
                              "epsilon sigma cutoff velocity"};
constexpr TableKeys grains_keys{"[grains]", "model stiffness tangential_stiffness damping tangential_damping friction"};
constexpr TableKeys field_keys{"[field]", "gravity electric"};
constexpr TableKeys stage_keys{
    "[[stage]]", "name steps dt integrator remove_drift_every thermostat barostat compress minimize restraints output"};
constexpr TableKeys thermostat_keys{"thermostat", "kind temperature friction time atoms axes"};
constexpr TableKeys barostat_keys{"barostat", "pressure kind axes surface_tension every"};
constexpr TableKeys minimize_keys{"minimize", "max_force max_iterations"};
constexpr TableKeys output_keys{"[output]",
                                "thermo_every trajectory_every trajectory_format trajectory_atoms trajectory_centre "
                                "trajectory_unwrap checkpoint_every final_format"};
constexpr TableKeys stage_output_keys{
    "output", "thermo_every trajectory_every trajectory_format trajectory_atoms trajectory_centre trajectory_unwrap"};
constexpr TableKeys analysis_keys{
    "[analysis]", "start rdf msd rmsd gyration structure_factor relaxation profile viscosity pressure_tensor"};
constexpr TableKeys replicas_keys{"[replicas]", "count temperatures vary exchange_every"};
constexpr TableKeys variable_keys{"[[variable]]", "name kind groups atoms axes reference range bins sample_every"};
constexpr TableKeys bias_keys{"[[bias]]",
                              "variable kind stiffness centre centres flat_bottom stage ease_steps width height "
                              "bias_factor hill_every sample_every"};
constexpr TableKeys centres_keys{"centres", "from to count"};
constexpr TableKeys alchemy_keys{"[alchemy]", "atoms coulomb vdw restraint sample_every"};
constexpr TableKeys solute_restraint_keys{"restraint", "receptor ligand stiffness angle_stiffness couplings"};
constexpr TableKeys rdf_keys{"rdf", "every range bins"};
constexpr TableKeys msd_keys{"msd", "every"};
constexpr TableKeys structure_factor_keys{"structure_factor", "every range bins vectors"};
constexpr TableKeys relaxation_keys{"relaxation", "every k"};
constexpr TableKeys profile_keys{"profile", "every axis bins range"};
constexpr TableKeys viscosity_keys{"viscosity", "every"};
constexpr TableKeys rmsd_keys{"rmsd", "every atoms"};
constexpr TableKeys gyration_keys{"gyration", "every atoms"};

constexpr std::array every_table{
    top_keys,        system_keys,   lattice_keys,    pack_keys,      forces_keys,   type_keys,     pair_keys,
    collisions_keys, stage_keys,    thermostat_keys, wall_keys,      field_keys,    output_keys,   analysis_keys,
    rdf_keys,        msd_keys,      water_keys,      restraint_keys, barostat_keys, minimize_keys, rmsd_keys,
    gyration_keys,   implicit_keys, replicas_keys,   variable_keys,  bias_keys,     alchemy_keys,  grains_keys};

/// Keys that mean one thing in one table, and would mean another elsewhere.
constexpr std::string_view vague_keys =
    "kind name file every time from start range point normal model stiffness friction temperature pressure steps atoms "
    "axes centre type types table parameters state counts fraction tolerance shift mass charge diameter density";

constexpr auto key_advice = std::to_array<KeyAdvice>({
    // Features that other programs have, and Quadrel has not.
    {"collisions wall", "static_friction mu roughness rotation spin", R"(did you mean "friction"?)"},
    {"collisions wall", "rolling_friction", "rolling friction is not supported by this version"},
    {"type pair", "friction tangential_restitution",
     "a friction for each type or pair is not supported by this version; [collisions] has one for all"},
    {"collisions", "stiffness damping kn kt youngs_modulus poisson_ratio",
     "hard spheres have no springs; [grains] makes the contacts soft"},
    {"grains", "kn k", R"(did you mean "stiffness"?)"},
    {"grains", "kt", R"(did you mean "tangential_stiffness"?)"},
    {"grains", "gamma gamma_n restitution", R"(did you mean "damping", which is per unit of time?)"},
    {"grains", "mu xmu", R"(did you mean "friction"?)"},
    {"grains", "rolling_friction cohesion", "rolling friction and cohesion are not supported by this version"},
    {"wall", "amplitude frequency period oscillate wiggle",
     "a hard wall takes shake = { amplitude = A, frequency = F }"},
    {"shake", "period omega", R"(did you mean "frequency", in cycles per unit of time?)"},
    {"wall", "speed", "a wall that moves steadily along its normal is not supported by this version"},
    {"field", "amplitude frequency period", "a field that changes in time is not supported by this version"},
    {"field", "magnetic", "a magnetic field is not supported by this version"},
    {"pair collisions type", "well wells depth width", "a square well is a [[pair]] with wells = [[DISTANCE, ENERGY]]"},
    {"pair", "restitution",
     "a restitution for each pair is not supported by this version; [collisions] has one for all"},
    {"compress", "fraction density", R"(did you mean "packing"?)"},
    {"alchemy", "mutate state_b topology_b", "changing one molecule into another is not supported by this version"},

    // Other programs' words for what Quadrel has.
    {"top", "exchange remd", R"(did you mean "exchange_every" in [replicas]?)"},
    {"top", "cv colvar colvars", "did you mean [[variable]]?"},
    {"top", "umbrella metadynamics pull", "that is a [[bias]] on a [[variable]]"},
    {"top", "fep free_energy lambdas", "did you mean [alchemy]?"},
    {"variable", "axis", R"(did you mean "axes"?)"},
    {"bias", "k kappa force_constant", R"(did you mean "stiffness"?)"},
    {"bias", "center at", R"(did you mean "centre"?)"},
    {"bias", "centers windows", R"(did you mean "centres"?)"},
    {"bias", "sigma", R"(did you mean "width"?)"},
    {"bias", "pace every", R"(did you mean "hill_every"?)"},
    {"bias", "range bins", "that belongs in the [[variable]]"},
    {"alchemy", "lambda lambdas", R"(did you mean "coulomb" and "vdw", in which 1 is fully there?)"},
    {"replicas", "temperature", R"(did you mean "temperatures"?)"},
    {"replicas", "exchange every replex", R"(did you mean "exchange_every"?)"},
    {"replicas", "seeds", R"(did you mean "count", or vary = { seed = [...] }?)"},
    {"forces", "gb gbsa igb solvent", R"(did you mean "implicit"?)"},
    {"system", "cell", R"(did you mean "box"?)"},
    {"system", "mdp", R"(did you mean "settings"?)"},
    {"system", "ndx", R"(did you mean "index"?)"},
    {"system", "toppar", R"(did you mean "parameters"?)"},
    {"stage", "timestep time_step step_size", R"(did you mean "dt"?)"},
    {"stage", "nsteps n_steps num_steps", R"(did you mean "steps"?)"},
    {"stage", "time duration length", R"(a stage lasts for "steps" times "dt")"},
    {"stage", "ensemble", "the ensemble follows from whether the stage has a thermostat and a barostat"},
    {"thermostat barostat wall lattice", "type style method", R"(did you mean "kind"?)"},
    {"thermostat", "gamma damping", R"(did you mean "friction", which is per unit of time?)"},
    {"thermostat", "tau tau_t", R"(did you mean "time"?)"},
    {"barostat", "frequency interval", R"(did you mean "every"?)"},
    {"minimize", "steps nsteps iterations", R"(did you mean "max_iterations"?)"},
    {"minimize", "tolerance emtol", R"(did you mean "max_force"?)"},
    {"restraint", "k force_constant", R"(did you mean "stiffness"?)"},
    {"restraint", "selection mask", R"(did you mean "atoms"?)"},
    {"restraint", "value length r0 theta0 center", R"(did you mean "centre"?)"},
    {"restraint", "width radius", R"(did you mean "flat_bottom"?)"},
    {"barostat", "tension gamma", R"(did you mean "surface_tension"?)"},
    {"output", "format", R"(did you mean "trajectory_format"?)"},
    {"output", "atoms selection", R"(did you mean "trajectory_atoms"?)"},
    {"output", "centre center", R"(did you mean "trajectory_centre"?)"},
    {"output", "unwrap", R"(did you mean "trajectory_unwrap"?)"},
    {"output", "checkpoint_every final_format", "that is for the whole run, so it belongs in the top level's [output]"},
    {"analysis", "sk sq s_k ssf", R"(did you mean "structure_factor"?)"},
    {"analysis", "fs isf fskt self_scattering intermediate_scattering diffusion", R"(did you mean "relaxation"?)"},
    {"analysis", "rg radius_of_gyration", R"(did you mean "gyration"?)"},
    {"forces pair wall", "rc rcut r_cut", R"(did you mean "cutoff"?)"},
    {"type", "radius", R"(a hard core is given by its "diameter")"},
});

/// `path` has the keys down to `value`. The parameters of a formula and the counts of a packing have any names.
void refuse_stray_ramps(const Setting& value, const std::string& path) {
    if (path == ".bias.centres") return;
    const bool takes_ramp =
        path.starts_with(".stage.restraints.") ||
        is_one_of(
            path,
            ".bias.centre .stage.thermostat.temperature .stage.barostat.pressure .stage.barostat.surface_tension");
    if (takes_ramp ||
        is_one_of(path, ".replicas.vary .pair.parameters .system.pack.counts .system.variables .stage.restraints"))
        return;
    if (path == ".restraint.stiffness" && is_ramp(value))
        value.fail(
            "takes no ramp here; name the restraint, and give a stage restraints = { NAME = { from = A, to = B } }");
    if (is_ramp(value))
        value.fail(
            "takes no ramp; give a number. Only a stage's temperature, pressure, surface tension and stiffnesses ramp, "
            "and the centre of a bias");
    if (value.is_array()) {
        for (const Setting& item : value.items()) refuse_stray_ramps(item, path);
    } else if (value.is_table()) {
        for (const Setting& entry : value.entries()) refuse_stray_ramps(entry, path + '.' + entry.key());
    }
}

}  // namespace

const Units& units_of(const Setting& run_file) {
    const Setting* units = run_file.find("units");
    if (units == nullptr) run_file.fail(R"(must start with units = "md" (nm, ps, amu, kJ/mol) or units = "reduced")");
    return units->choice("md reduced") == "md" ? md_units : reduced_units;
}

void check_keys(const Setting& run_file) {
    refuse_stray_ramps(run_file, "");
    KeyCheck check_table(every_table, key_advice, vague_keys);
    check_table(&run_file, top_keys);
    if (const Setting* table = run_file.find("system")) {
        check_table(table, system_keys);
        check_table(table->find("lattice"), lattice_keys);
        check_table(table->find("pack"), pack_keys);
        check_table(table->find("water"), water_keys);
    }
    if (const Setting* table = run_file.find("forces")) {
        check_table(table, forces_keys);
        if (const Setting* solvent = table->find("implicit"); solvent != nullptr && solvent->is_table())
            check_table(solvent, implicit_keys);
    }
    for (const Setting& table : run_file.tables("type")) check_table(&table, type_keys);
    for (const Setting& table : run_file.tables("pair")) check_table(&table, pair_keys);
    for (const Setting& table : run_file.tables("restraint")) check_table(&table, restraint_keys);
    check_table(run_file.find("collisions"), collisions_keys);
    check_table(run_file.find("grains"), grains_keys);
    for (const Setting& table : run_file.tables("wall")) {
        check_table(&table, wall_keys);
        check_table(table.find("shake"), shake_keys);
    }
    check_table(run_file.find("field"), field_keys);
    for (const PluginReader& plugin : plugin_readers()) {
        check_table(run_file.find(plugin.name), {plugin.title, plugin.keys});
    }
    for (const Setting& table : run_file.tables("stage")) {
        check_table(&table, stage_keys);
        // Another kind of thermostat is better refused by its name than for a key of its own.
        const Setting* bath = table.find("thermostat");
        const Setting* kind = bath == nullptr ? nullptr : bath->find("kind");
        if (kind == nullptr || is_one_of(lower_case(kind->text()), "langevin rescale"))
            check_table(bath, thermostat_keys);
        if (const Setting* piston = table.find("barostat"); piston != nullptr && !piston->is_false())
            check_table(piston, barostat_keys);
        check_table(table.find("compress"), compress_keys);
        check_table(table.find("minimize"), minimize_keys);
        check_table(table.find("output"), stage_output_keys);
    }
    check_table(run_file.find("output"), output_keys);
    check_table(run_file.find("replicas"), replicas_keys);
    for (const Setting& table : run_file.tables("variable")) check_table(&table, variable_keys);
    for (const Setting& table : run_file.tables("bias")) {
        check_table(&table, bias_keys);
        if (const Setting* centres = table.find("centres"); centres != nullptr && centres->is_table())
            check_table(centres, centres_keys);
    }
    if (const Setting* table = run_file.find("alchemy")) {
        check_table(table, alchemy_keys);
        check_table(table->find("restraint"), solute_restraint_keys);
    }
    if (const Setting* table = run_file.find("analysis")) {
        check_table(table, analysis_keys);
        for (const TableKeys& keys : {rdf_keys, msd_keys, rmsd_keys, gyration_keys, structure_factor_keys,
                                      relaxation_keys, profile_keys, viscosity_keys})
            check_table(table->find(keys.title), keys);
    }
    check_table.report();
}

}  // namespace quadrel::md

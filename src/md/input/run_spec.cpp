#include "md/input/run_spec.hpp"

#include <fmt/core.h>

#include <bit>
#include <random>

#include "base/setting.hpp"
#include "base/text_file.hpp"
#include "comm/exchange.hpp"
#include "md/input/builders/coincident_sites.hpp"
#include "md/input/builders/velocity_commands.hpp"
#include "md/input/checks/core_check.hpp"
#include "md/input/checks/faulty_input.hpp"
#include "md/input/checks/force_field_check.hpp"
#include "md/input/checks/stage_check.hpp"
#include "md/input/checks/start_check.hpp"
#include "md/input/checks/topology_check.hpp"
#include "md/input/keys/analysis_table.hpp"
#include "md/input/keys/collision_tables.hpp"
#include "md/input/keys/external_force_tables.hpp"
#include "md/input/keys/force_tables.hpp"
#include "md/input/keys/free_energy/free_energy_tables.hpp"
#include "md/input/keys/grain_table.hpp"
#include "md/input/keys/implicit_table.hpp"
#include "md/input/keys/known_keys.hpp"
#include "md/input/keys/molecule_tables.hpp"
#include "md/input/keys/output_tables.hpp"
#include "md/input/keys/replica_table.hpp"
#include "md/input/keys/stage_tables.hpp"
#include "md/input/keys/system_table.hpp"
#include "md/input/keys/type_tables.hpp"
#include "md/input/selection/residue_kinds.hpp"
#include "md/model/callers_force.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "md/plugins/eam/force.hpp"
#include "md/plugins/readers.hpp"

namespace quadrel::md {
namespace {

constexpr int max_threads = 4096;

/// Below 2^53, so that it survives a reader of summary.json that holds numbers as doubles.
std::uint64_t draw_seed() {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53) - 1)(entropy);
}

void read_top_level(const Setting& run_file, std::uint64_t drawn_seed, RunSpec& spec) {
    spec.system.units = units_of(run_file);
    const Setting* seed = run_file.find("seed");
    spec.seed_was_drawn = seed == nullptr;
    spec.seed = spec.seed_was_drawn ? drawn_seed : static_cast<std::uint64_t>(seed->whole(0));
    if (const Setting* precision = run_file.find("precision")) {
        spec.precision = precision->choice("mixed double") == "double" ? Precision::fp64 : Precision::mixed;
    }
    if (const Setting* device = run_file.find("device")) spec.device = device->text();
    if (const Setting* threads = run_file.find("threads"))
        spec.threads = static_cast<int>(threads->whole(1, max_threads));
    const Bounce bounce = read_usual_bounce(run_file);
    spec.system.restitution = bounce.restitution;
    spec.system.roughness = bounce.roughness;
}

/// The file's velocities, or else zero. The structure has its masses.
std::vector<Vec3> take_velocities(Structure& structure) {
    std::vector<Vec3> velocities = std::move(structure.velocities);
    velocities.resize(structure.positions.size());
    for (std::size_t i = 0; i < structure.momenta.size(); ++i) {
        if (structure.masses[i] > 0) velocities[i] = structure.momenta[i] / structure.masses[i];
    }
    return velocities;
}

/// A run that goes on from another's last state starts at step 0 again. With the same seed it would meet the same noise
/// once more, so the velocities that it was given go into the key. They are rounded, so that their units do not matter.
std::uint64_t noise_key(std::uint64_t seed, const Structure& structure) {
    constexpr std::uint64_t fnv_prime = 0x100000001B3;
    std::uint64_t hash = 0;
    for (const Vec3& velocity : structure.velocities) {
        for (const double part : {velocity.x, velocity.y, velocity.z}) {
            hash = (hash ^ std::bit_cast<std::uint32_t>(static_cast<float>(part) + 0.0F)) * fnv_prime;
        }
    }
    return seed ^ hash;
}

/// Those of the system's file, unless the run file has a table of the same name, and those of the run file.
void read_plugin_forces(const Setting& run_file, const Structure& structure, RunSpec& spec) {
    const auto add = [&](std::shared_ptr<const PluginForce> force, const Place& place) {
        const double limit = spec.system.box.narrowest_period() / 2;
        if (force->pair_range() > limit) {
            place.fail(
                fmt::format("[{0}] reaches {1:g}{3}, but half of the box's narrowest width is {2:g}{3}; make the box "
                            "larger, as with `replicate` in [system]",
                            force->name(), force->pair_range(), limit, spec.system.units == md_units ? " nm" : ""));
        }
        std::ranges::copy(force->files(), std::back_inserter(spec.files));
        spec.system.add_plugin(std::move(force));
    };
    if (structure.eam && run_file.find("eam") == nullptr)
        add(std::make_shared<eam::Force>(structure.eam->value), structure.eam->place);
    for (const PluginReader& plugin : plugin_readers()) {
        if (const Setting* table = run_file.find(plugin.name))
            add(plugin.read(*table, spec.system, spec.state.positions), table->place());
    }
}

void add_callers_force(const CustomForce& force, System& system) {
    if (system.has_collisions()) throw InputError("a custom force beside hard cores or hard walls is not supported");
    system.add_plugin(std::make_shared<CallersForce>(force));
}

/// `building_seed` is for atoms that are placed at random. Returns the walls, for `check_start`.
std::vector<Stated<Wall>> read_system(const Setting& run_file, const Input& input, ReadingRanks readers,
                                      std::uint64_t building_seed, RunSpec& spec) {
    const Setting* table = run_file.find("system");
    if (table == nullptr) run_file.fail("needs a [system] table, with a `file`, a `lattice`, a `pack` or `water`");
    std::optional<double> temperature;
    if (const Setting* setting = table->find("temperature")) temperature = setting->non_negative();

    System& system = spec.system;
    comm::Communicator& makers =
        readers.share_a_lattice && is_plain_lattice(run_file) ? readers.communicator : comm::Communicator::alone();
    Structure structure = build_structure(run_file, input.run_file.parent_path(), system.units, building_seed, makers,
                                          input.atoms ? &*input.atoms : nullptr);
    apply_grain_table(run_file, structure);
    apply_type_tables(run_file, structure);
    const std::uint64_t key = noise_key(spec.seed, structure);
    for (Stage& stage : spec.stages) stage.dynamics.seed = key;
    if (!temperature) spec.state.velocities = take_velocities(structure);
    const Hydrogens hydrogens(structure, system.units);
    apply_molecule_tables(run_file, hydrogens, structure);
    read_output_tables(run_file, hydrogens, structure, spec);
    select_for_analysis(run_file, hydrogens, structure, spec.analysis);
    select_for_free_energy(run_file, input.run_file.parent_path(), hydrogens, structure, system);
    select_for_thermostats(run_file, hydrogens, structure, spec);
    inherit_stage_settings(run_file, structure, spec.stages);
    system.external_forces = read_external_forces(run_file, structure);
    system.grains = take_grains(structure);
    apply_force_tables(run_file, structure);
    apply_implicit_table(run_file, structure);
    if (const Stated<bool>& tail = structure.forces.tail_correction; tail.value && structure.dimensions() == 2) {
        tail.place.refuse("a tail correction in two dimensions");
    }
    const Setting* forces = run_file.find("forces");
    const Place& forces_place = (forces != nullptr ? *forces : run_file).place();
    system.force_field = checked_force_field(structure, system.units, forces_place);

    const auto& coulomb = structure.forces.coulomb;
    if (coulomb && coulomb->value != system.force_field.coulomb.method) {
        structure.notes.push_back(coulomb->place.say("there are no Coulomb forces, since no atom has a charge"));
    }

    system.dimensions = structure.dimensions();
    spec.state.positions = std::move(structure.positions);
    system.box = structure.box;
    system.corner = structure.corner;
    system.types = std::move(structure.types);
    system.masses = std::move(structure.masses);
    system.charges = std::move(structure.charges);
    system.coasting_axes = std::move(structure.coasting_axes);
    system.diameters = std::move(structure.diameters);
    system.topology = std::move(structure.topology);
    system.labels = std::move(structure.labels);
    exclude_coincident_sites(system);
    settle_cores(run_file, structure, spec);
    if (structure.implicit_solvent) {
        check_implicit_solvent(*structure.implicit_solvent, system);
        system.implicit_solvent = std::move(structure.implicit_solvent->value);
    }
    spec.lipids = count_lipids(system.labels, system.topology);
    read_plugin_forces(run_file, structure, spec);
    if (system.grains) check_grains(system, spec.state.positions, structure.grains->place);
    if (input.force) add_callers_force(*input.force, system);
    check_molecules(system, spec.state.positions, table->place());
    make_restraints_rigid(structure, spec.state.positions, system);
    if (temperature)
        spec.state.velocities = draw_velocities(system, spec.state.positions, *temperature, spec.seed, makers);

    spec.files.insert(spec.files.end(), structure.files.begin(), structure.files.end());
    spec.notes = std::move(structure.notes);
    follow_velocity_commands(structure.velocity_commands, temperature.has_value(), spec);
    return std::move(structure.walls);
}

void check_start(const Setting& run_file, std::span<const Stated<Wall>> walls, RunSpec& spec, Problems& problems) {
    const System& system = spec.system;
    const Setting& table = run_file.at("system");
    const Setting* source = &table;
    for (const char* key : {"file", "coordinates", "state"}) {
        if (const Setting* named = table.find(key)) source = named;
    }
    problems.look_for([&] { check_cores(system, spec.state.positions, source->place()); });
    problems.look_for([&] { check_edges(system, spec.state.positions, source->place()); });
    if (const std::string charge = describe_net_charge(system); !charge.empty())
        spec.notes.push_back(table.place().say(charge));

    for (const Stated<Wall>& wall : walls) {
        problems.look_for([&] { check_clear_of(wall.value, system, spec.state.positions, wall.place); });
        problems.look_for([&] { check_stroke(wall.value, system, wall.place); });
    }
    if (const Setting* collisions = run_file.find("collisions"); collisions != nullptr && !system.has_collisions()) {
        spec.notes.push_back(
            collisions->place().say("nothing collides: no atom has a diameter, and there is no hard wall"));
    }
}

}  // namespace

double last_kt(const RunSpec& spec) {
    if (std::ranges::all_of(spec.stages, [](const Stage& stage) { return stage.minimize.has_value(); })) return 0;
    return spec.system.units.boltzmann * held_temperature(last_dynamics(spec.stages)).to;
}

RunSpec read_input(const Input& input, const Amendments& amendments, ReadingRanks readers) {
    const std::filesystem::path& path = input.run_file;
    Setting run_file = Setting::parse(input.text ? *input.text : read_settings_text(path), path.string());
    if (input.text_is_generated) run_file.forget_lines();
    for (const std::string& assignment : amendments.assignments) run_file.assign(assignment);
    if (input.atoms) run_file.ensure_table("system");
    check_keys(run_file);
    RunSpec spec;
    spec.replicas = apply_replica_table(run_file, amendments.replica);
    if (spec.replicas) check_keys(run_file);

    // The system comes last, so that a slip elsewhere is reported before a large file is read.
    spec.files = {path};
    spec.settings = run_file.flattened();
    if (input.force) spec.settings["force"] = "the caller's";
    std::uint64_t seed = amendments.drawn_seed ? *amendments.drawn_seed : draw_seed();
    comm::broadcast(readers.communicator, seed);
    read_top_level(run_file, seed, spec);
    const std::uint64_t common_seed = spec.seed;
    spec.seed = seed_of_replica(spec.replicas, spec.seed, amendments.replica);
    spec.stages = read_stages(run_file);

    // The replicas of one free energy start alike, since restraints and variables take their references from the start.
    const std::vector<Stated<Wall>> walls =
        read_system(run_file, input, readers, asks_for_free_energy(run_file) ? common_seed : spec.seed, spec);
    read_free_energy_tables(run_file, amendments.replica, spec);
    if (spec.replicas) check_replica_count(run_file.find("replicas"), *spec.replicas);
    if (!readers.communicator.is_first()) return spec;  // which does the checks

    prepare_unwrapped_frames(spec);
    Problems problems;
    check_stages(run_file, spec, problems);
    if (const Setting* analysis = run_file.find("analysis")) problems.look_for([&] { read_analysis(*analysis, spec); });
    const std::size_t problems_elsewhere = problems.count();
    check_start(run_file, walls, spec, problems);
    if (problems.count() == 0) return spec;
    throw FaultyInput({std::move(spec), problems, problems.count() == problems_elsewhere});
}

RunSpec read_run_file(const std::filesystem::path& path, const Amendments& amendments, ReadingRanks readers) {
    return read_input({path}, amendments, readers);
}

RunSpec parse_run_file(const std::string& text, const std::filesystem::path& path, const Amendments& amendments,
                       ReadingRanks readers) {
    return read_input({path, text}, amendments, readers);
}

}  // namespace quadrel::md

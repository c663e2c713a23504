#include "md/input/keys/system_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text_file.hpp"
#include "md/input/builders/given_atoms.hpp"
#include "md/input/builders/replication.hpp"
#include "md/input/builders/term_imaging.hpp"
#include "md/input/checks/topology_check.hpp"
#include "md/input/keys/constraint_choice.hpp"
#include "md/input/keys/dimensions.hpp"
#include "md/input/keys/output_tables.hpp"
#include "md/input/keys/restraint_tables.hpp"
#include "md/input/keys/starts/lattice_table.hpp"
#include "md/input/keys/starts/pack_table.hpp"
#include "md/input/keys/starts/water_table.hpp"
#include "md/io/common/cell.hpp"
#include "md/io/coordinates.hpp"
#include "md/io/gromacs/reader.hpp"
#include "md/io/structure_reader.hpp"

namespace quadrel::md {
namespace {

/// Restraints stay where the input has them. They are scaled with the box here, and `make_restraints_rigid` gives their
/// bodies back their size.
void take_state(const Setting& state, const std::filesystem::path& folder, const Units& units, Structure& structure) {
    const Box first_box = structure.box;
    structure.reference_positions = structure.positions;
    take_coordinates(structure, find_file(state, folder), units, state.place());
    if (!first_box.any_periodic() || !structure.box.has_cell()) return;

    structure.box_of_input = first_box;
    const Mat3 to_fractions = reciprocal(first_box.vectors);
    const auto follow = [&](Vec3& point) { point = combine(structure.box.vectors, project(to_fractions, point)); };
    for (Vec3& home : structure.reference_positions) follow(home);
    for (Restraint& restraint : structure.topology.restraints) follow(restraint.position);
}

std::ptrdiff_t count_sources(const Setting& system) {
    return std::ranges::count_if(std::array{"file", "lattice", "pack", "water"},
                                 [&](const char* key) { return system.find(key) != nullptr; });
}

Stated<std::filesystem::path> stated_file(const Setting& name, const std::filesystem::path& folder) {
    return {find_file(name, folder), name.place()};
}

Structure read_file(const Setting& run_file, const std::filesystem::path& folder, const Units& units) {
    const Setting& system = run_file.at("system");
    const std::filesystem::path path = find_file(system.at("file"), folder);
    const FileFormat format = identify_format(path, system.find("format"));
    Companions companions{.restraints = read_defined_restraints(run_file)};
    for (const char* key : {"coordinates", "state"}) {
        const Setting* named = system.find(key);
        if (named == nullptr || format != FileFormat::openmm_xml) continue;
        const std::filesystem::path frame = find_file(*named, folder);
        const Setting* stated = named->key() == "state" ? nullptr : system.find("coordinates_format");
        if (identify_format(frame, stated) == FileFormat::openmm_xml) companions.states.push_back(frame);
    }
    if (const Setting* settings = system.find("settings")) companions.settings = stated_file(*settings, folder);
    if (const Setting* choice = system.find("constraints")) companions.constraints = read_constraint_choice(*choice);
    if (const Setting* files = system.find("parameters")) {
        for (const Setting& name : files->is_array() ? files->items() : std::span(files, 1))
            companions.parameters.push_back(stated_file(name, folder));
    }
    if (const Setting* variables = system.find("variables")) {
        for (const Setting& entry : variables->entries())
            companions.variables.push_back({{entry.key(), entry.as_word()}, entry.place()});
    }
    return read_structure(path, format, units, companions);
}

void refuse_keys_of_a_file(const Setting& run_file) {
    for (const char* key : {"format", "settings", "parameters", "variables"}) {
        if (const Setting* stray = run_file.at("system").find(key)) stray->fail("needs a `file` to go with");
    }
    for (const DefinedRestraints& set : read_defined_restraints(run_file))
        set.defines.place.fail("`defines` needs a GROMACS topology in `file`");
}

Box read_box(const Setting& box) {
    std::vector<double> numbers;
    for (const Setting& item : box.items()) numbers.push_back(item.positive());
    return box_of_numbers(numbers, box.place());
}

/// What `file`, `lattice`, `pack` or `water` gives.
Structure read_or_generate(const Setting& run_file, const std::filesystem::path& folder, const Units& units,
                           std::uint64_t seed, const comm::Communicator& communicator) {
    const Setting& system = run_file.at("system");
    const Setting* file = system.find("file");
    const Setting* lattice = system.find("lattice");
    const Setting* pack = system.find("pack");
    const Setting* water = system.find("water");
    if (count_sources(system) != 1) system.fail(R"(needs exactly one of "file", "lattice", "pack" and "water")");
    if (water != nullptr) return build_water(*water, units, seed);
    if (file != nullptr) return read_file(run_file, folder, units);

    const int dimensions = read_dimensions(system);
    if (pack != nullptr) return unplaced_spheres(*pack, run_file, dimensions);
    const Setting* copies = system.find("replicate");
    const Repeats repeats = copies != nullptr ? read_repeats(*copies, dimensions) : Repeats{1, 1, 1};
    return build_lattice(*lattice, run_file, dimensions, repeats, communicator);
}

}  // namespace

bool is_plain_lattice(const Setting& run_file) {
    const Setting& system = run_file.at("system");
    const auto in_system = [&](const char* key) { return system.find(key) != nullptr; };
    const auto minimizes = [](const Setting& stage) { return stage.find("minimize") != nullptr; };
    return in_system("lattice") &&
           std::ranges::none_of(std::array{"coordinates", "state", "replicate", "frozen"}, in_system) &&
           run_file.tables("wall").empty() && run_file.tables("restraint").empty() &&
           run_file.tables("variable").empty() && run_file.find("alchemy") == nullptr &&
           std::ranges::none_of(run_file.tables("stage"), minimizes) && !output_selects_atoms(run_file);
}

Structure build_structure(const Setting& run_file, const std::filesystem::path& folder, const Units& units,
                          std::uint64_t seed, const comm::Communicator& communicator, const Atoms* atoms) {
    const Setting& system = run_file.at("system");
    const bool is_given = atoms != nullptr && count_sources(system) == 0;
    if (system.find("file") == nullptr) refuse_keys_of_a_file(run_file);
    Structure structure =
        is_given ? structure_of(*atoms) : read_or_generate(run_file, folder, units, seed, communicator);
    const Place source = structure.files.empty() ? system.place() : Place{structure.files.front().string()};
    settle_topology(structure, source);
    const Setting* coordinates = system.find("coordinates");
    const Setting* box = system.find("box");
    if (box != nullptr) structure.box_lacks_angles.reset();
    if (coordinates != nullptr)
        take_coordinates(structure, find_file(*coordinates, folder), units, coordinates->place(),
                         system.find("coordinates_format"));
    if (atoms != nullptr && !is_given) take_given_coordinates(structure, *atoms, units);
    const bool is_placed = coordinates != nullptr || atoms != nullptr;
    if (const Setting* file = system.find("file"); file != nullptr && structure.positions.empty()) {
        file->fail("has no positions; name a PDB, .gro, .crd or restart file with `coordinates`");
    }
    if (box != nullptr) {
        if (system.find("file") == nullptr) box->fail("needs a `file` to go with");
        structure.box = read_box(*box);
    }
    if (structure.restrains_to_coordinates) {
        for (Restraint& restraint : structure.topology.restraints)
            restraint.position = structure.positions[restraint.atoms[0]];
    }
    apply_dimensions(system, structure);
    choose_imaging(structure, source);

    // Spheres are packed for the axes that are open. Anything else is copied first, and opened afterwards.
    if (const Setting* pack = system.find("pack"); pack != nullptr && !is_placed) {
        apply_periodicity(system, structure);
        place_spheres(*pack, run_file, seed, structure);
    }
    if (const Setting* copies = system.find("replicate")) {
        replicate(structure, read_repeats(*copies, structure.dimensions()), copies->place());
        settle_topology(structure, source);
    }
    apply_periodicity(system, structure);
    if (const Setting* lattice = system.find("lattice"); lattice != nullptr && !is_placed) {
        make_room_for_walls(*lattice, run_file, structure);
    }
    if (const Setting* state = system.find("state")) {
        take_state(*state, folder, units, structure);
        apply_dimensions(system, structure);
        choose_imaging(structure, state->place());
        apply_periodicity(system, structure);
    }
    drop_imaging_in_open_space(structure);
    if (const Setting* index = system.find("index")) {
        structure.files.push_back(find_file(*index, folder));
        structure.groups = read_index_groups(structure.files.back(), structure.size());
    }
    return structure;
}

}  // namespace quadrel::md

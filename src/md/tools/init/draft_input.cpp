#include "md/tools/init/draft_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/file_names.hpp"
#include "base/text_file.hpp"
#include "md/input/checks/topology_check.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/coordinates.hpp"
#include "md/io/lammps/input.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

constexpr Customs md_customs{"nm, ps, amu, kJ/mol, K, bar, e", 300, 0.9, 0.3, 1000, 0.002};
constexpr Customs reduced_customs{
    "numbers as written; Boltzmann's and Coulomb's constants are 1", 1, 2.5, 1, 100, 0.005};

Units units_named(const std::string& name) {
    if (!is_one_of(lower_case(name), "md reduced"))
        throw InputError(fmt::format(R"(the units must be "md" or "reduced", not {})", quote(name)));
    return lower_case(name) == "md" ? md_units : reduced_units;
}

/// Whether every species has the name of an element, or the masses are those of elements and not all hydrogen's.
bool looks_like_matter(const Structure& structure) {
    const auto by_mass = [](const Species& species) { return guess_element("", species.mass.value_or(0)); };
    const auto is_element = [&](const Species& species) {
        return element_of_symbol(species.name) > 0 || by_mass(species) > 0;
    };
    const auto is_heavy = [&](const Species& species) {
        return element_of_symbol(species.name) > 0 || by_mass(species) > 2;
    };
    return std::ranges::all_of(structure.species, is_element) && std::ranges::any_of(structure.species, is_heavy);
}

/// Of the files with the ending of coordinates, the one that has the input's name, or else the only one.
std::filesystem::path coordinates_beside(const std::filesystem::path& input, FileFormat format) {
    const char* endings = format == FileFormat::amber_prmtop ? ".inpcrd .rst7 .rst .restrt .ncrst .crd" : ".pdb";
    std::vector<std::filesystem::path> all, namesakes;
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator(input.has_parent_path() ? input.parent_path() : ".", ignored)) {
        const std::filesystem::path name = without_gz(entry.path());
        if (!is_one_of(lower_case(name.extension().string()), endings)) continue;
        all.push_back(input.parent_path() / entry.path().filename());
        if (name.stem() == without_gz(input).stem()) namesakes.push_back(all.back());
    }
    const std::vector<std::filesystem::path>& found = namesakes.empty() ? all : namesakes;
    if (found.size() == 1) return found.front();
    Place{input.string()}.fail(
        fmt::format("has no positions, and {} beside it; name the coordinates after it",
                    found.empty() ? "no file that has them is" : "several files that may have them are"));
}

/// LAMMPS writes the same data file in two dimensions as in three. A sheet in three has room above and below it.
bool looks_like_a_plane(const Structure& structure, const Customs& customs) {
    return structure.dimensions() == 3 && structure.box.widths().z < 2 * customs.cutoff && structure.size() > 3 &&
           structure.box.widths().z < structure.box.widths().x && structure.box.vectors[0].z == 0 &&
           structure.box.vectors[1].z == 0 &&
           std::ranges::all_of(structure.positions, [](Vec3 position) { return position.z == 0; }) &&
           std::ranges::all_of(structure.velocities, [](Vec3 velocity) { return velocity.z == 0; });
}

/// A solvent is many small molecules, of whatever kind. A vapour or a slab in vacuum is far less dense than even a
/// fresh box, which LEaP leaves at 0.5 to 0.9 g/cm^3.
std::optional<Solution> find_solution(const Structure& structure, const Units& units) {
    constexpr std::size_t largest_solvent = 30;  // atoms
    constexpr std::size_t least_molecules = 10;
    constexpr double least_density = 0.4;
    constexpr double water_with_solute = 1.05;
    if (units != md_units || !structure.box.fully_periodic() || structure.dimensions() == 2) return std::nullopt;

    const Molecules molecules(structure.topology, structure.size());
    std::size_t small_molecules = 0;
    for (std::size_t index = 0; index < molecules.size(); ++index) {
        const std::size_t atoms = molecules.atoms_of(index).size();
        if (atoms > 1 && atoms <= largest_solvent) ++small_molecules;
    }
    double mass = 0;
    for (std::size_t id = 0; id < structure.size(); ++id) {
        mass +=
            structure.masses.empty() ? structure.species[structure.types[id]].mass.value_or(0) : structure.masses[id];
    }
    const double density = units.density * mass / structure.box.volume();
    if (small_molecules < least_molecules || density < least_density) return std::nullopt;
    return Solution{density, structure.box.narrowest_period() * std::cbrt(std::min(1.0, density / water_with_solute))};
}

}  // namespace

DraftInput::DraftInput(const std::filesystem::path& input, const DraftOptions& options)
    : file(input), coordinates(options.coordinates), format(identify_format(input)) {
    if (format == FileFormat::lammps_data) hints = read_lammps_hints(file);
    if (options.units) {
        units = units_named(*options.units);
    } else if (format == FileFormat::lammps_input) {
        units = run_units_of_lammps_input(file);
    } else if (!hints.units.empty()) {
        units = run_units_for(hints.units);
    } else if (format == FileFormat::xyz || format == FileFormat::lammps_data) {
        units = looks_like_matter(read_structure(file, reduced_units)) ? md_units : reduced_units;
        units_are_guessed = true;
        guesses.push_back(
            fmt::format(R"(the input states no units, and "{}" is a guess; --units sets them)", units.name));
    }

    structure =
        format == FileFormat::lammps_input ? read_lammps_input(file, units, &protocol) : read_structure(file, units);
    settle_topology(structure, Place{file.string()});
    if (coordinates.empty() && structure.positions.empty()) {
        coordinates = coordinates_beside(file, format);
        coordinates_are_guessed = true;
        guesses.push_back(fmt::format("the coordinates are taken from {}", coordinates.string()));
    }
    if (!coordinates.empty()) take_coordinates(structure, coordinates, units, Place{coordinates.string()});

    plane_is_guessed = format == FileFormat::lammps_data && looks_like_a_plane(structure, customs());
    if (plane_is_guessed) structure.stated_dimensions = {2, Place{file.string()}};
    if (structure.dimensions() == 2) structure.box = in_plane(structure.box);
    solution = find_solution(structure, units);
}

const Customs& DraftInput::customs() const {
    return units == md_units ? md_customs : reduced_customs;
}

std::optional<double> DraftInput::stated_temperature() const {
    if (structure.barostat && structure.barostat->value.temperature.to > 0)
        return structure.barostat->value.temperature.to;
    for (const VelocityCommand& command : structure.velocity_commands) {
        if (command.kind == VelocityCommand::Kind::draw && command.fault.empty()) return command.temperature;
    }
    for (const LammpsStage& stage : protocol.stages) {
        if (stage.thermostat && stage.thermostat->first_temperature >= 0) return stage.thermostat->first_temperature;
    }
    return std::nullopt;
}

}  // namespace quadrel::md

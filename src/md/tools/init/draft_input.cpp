#include "md/tools/init/draft_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/file_names.hpp"
#include "base/text_file.hpp"
#include "md/input/checks/topology_check.hpp"
#include "md/io/common/cell.hpp"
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
    const char* endings = format == FileFormat::amber_prmtop       ? ".inpcrd .rst7 .rst .restrt .ncrst .crd"
                          : format == FileFormat::gromacs_topology ? ".gro"
                          : format == FileFormat::psf              ? ".crd .cor .pdb"
                                                                   : ".pdb";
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

/// CHARMM-GUI's toppar.str, which names all its files in their order. Or else the files beside the PSF, with the
/// streams last, since they add to the others.
std::vector<std::filesystem::path> parameters_beside(const std::filesystem::path& psf) {
    const std::filesystem::path folder = psf.parent_path();
    if (exists(folder / "toppar.str")) return {folder / "toppar.str"};
    std::vector<std::filesystem::path> files;
    for (const char* ending : {".rtf", ".prm", ".str"}) {
        const auto earlier = std::ssize(files);
        for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder)) {
            if (lower_case(without_gz(entry.path()).extension().string()) == ending)
                files.push_back(folder / entry.path().filename());
        }
        std::sort(files.begin() + earlier, files.end());
    }
    if (files.empty())
        Place{psf.string()}.fail(
            "has no force field, and no .prm or .str file is beside it; name them with --parameters");
    return files;
}

/// LAMMPS writes the same data file in two dimensions as in three. A sheet in three has room above and below it.
bool looks_like_a_plane(const Structure& structure, const Customs& customs) {
    return structure.dimensions() == 3 && structure.box.widths().z < 2 * customs.cutoff && structure.size() > 3 &&
           structure.box.widths().z < structure.box.widths().x && structure.box.vectors[0].z == 0 &&
           structure.box.vectors[1].z == 0 &&
           std::ranges::all_of(structure.positions, [](Vec3 position) { return position.z == 0; }) &&
           std::ranges::all_of(structure.velocities, [](Vec3 velocity) { return velocity.z == 0; });
}

constexpr std::size_t fewest_molecules_of_a_solvent = 10;

/// A bead that is a molecule by itself, as Martini's water is, counts only in a GROMACS or CHARMM topology.
std::size_t count_small_molecules(const Structure& structure) {
    constexpr std::size_t largest_solvent = 30;  // atoms
    const Molecules molecules(structure.topology, structure.size());
    std::size_t count = 0;
    for (std::size_t index = 0; index < molecules.size(); ++index) {
        const std::size_t atoms = molecules.atoms_of(index).size();
        if ((atoms > 1 || structure.lacks_box) && atoms <= largest_solvent) ++count;
    }
    return count;
}

/// In g/cm^3. A vapour or a slab in vacuum is far less dense than even a fresh box, which LEaP leaves at 0.5 to 0.9.
constexpr double least_density = 0.4;

double density_of(const Structure& structure, const Units& units) {
    double mass = 0;
    for (std::size_t id = 0; id < structure.size(); ++id) {
        mass +=
            structure.masses.empty() ? structure.species[structure.types[id]].mass.value_or(0) : structure.masses[id];
    }
    return units.density * mass / structure.box.volume();
}

/// CHARMM's own files have the box in angstroms. Taken for nm, that leaves a solution a thousandth of its density.
void refuse_box_in_angstroms(const Structure& structure, const Units& units) {
    const double density = density_of(structure, units);
    if (units == md_units && count_small_molecules(structure) >= fewest_molecules_of_a_solvent &&
        1000 * density > least_density && 1000 * density < 2) {
        Place{"--box"}.fail(fmt::format(
            "this box leaves a density of {:.2g} g/cm^3; its lengths are in nm, so divide those in angstroms by 10",
            density));
    }
}

/// A solvent is many small molecules, of whatever kind.
std::optional<Solution> find_solution(const Structure& structure, const Units& units) {
    constexpr double water_with_solute = 1.05;
    if (units != md_units || !structure.box.fully_periodic() || structure.dimensions() == 2) return std::nullopt;

    const double density = density_of(structure, units);
    if (count_small_molecules(structure) < fewest_molecules_of_a_solvent || density < least_density)
        return std::nullopt;
    return Solution{density, structure.box.narrowest_period() * std::cbrt(std::min(1.0, density / water_with_solute))};
}

}  // namespace

DraftInput::DraftInput(const std::filesystem::path& input, const DraftOptions& options)
    : file(input),
      coordinates(options.coordinates),
      format(identify_format(input)),
      settings(options.settings),
      index(options.index),
      box(options.box) {
    for (const std::string& assignment : options.variables) {
        const std::size_t sign = assignment.find('=');
        if (sign == 0 || sign == std::string::npos)
            throw InputError("--var takes NAME=VALUE, not " + quote(assignment));
        std::erase_if(companions.variables,
                      [&](const auto& earlier) { return earlier.value.name == assignment.substr(0, sign); });
        companions.variables.push_back({{assignment.substr(0, sign), assignment.substr(sign + 1)}, Place{"--var"}});
    }
    if (format == FileFormat::lammps_data) hints = read_lammps_hints(file);
    if (options.units) {
        units = units_named(*options.units);
    } else if (format == FileFormat::lammps_input) {
        units = run_units_of_lammps_input(file, companions.variables);
    } else if (!hints.units.empty()) {
        units = run_units_for(hints.units);
    } else if (format == FileFormat::xyz || format == FileFormat::lammps_data) {
        units = looks_like_matter(read_structure(file, format, reduced_units)) ? md_units : reduced_units;
        units_are_guessed = true;
        guesses.push_back(
            fmt::format(R"(the input states no units, and "{}" is a guess; --units sets them)", units.name));
    }

    const auto given = [](const std::filesystem::path& path) {
        return Stated<std::filesystem::path>{existing_file(path, Place{path.string()}), Place{path.string()}};
    };
    for (const std::filesystem::path& path : settings) companions.settings = given(path);
    parameters_are_guessed = format == FileFormat::psf && options.parameters.empty();
    for (const std::filesystem::path& path : parameters_are_guessed ? parameters_beside(file) : options.parameters)
        companions.parameters.push_back(given(path));
    structure = format == FileFormat::lammps_input && settings.empty() && companions.parameters.empty()
                    ? read_lammps_input(file, units, companions.variables, &protocol)
                    : read_structure(file, format, units, companions);
    settle_topology(structure, Place{file.string()});
    if (coordinates.empty() && structure.positions.empty()) {
        coordinates = coordinates_beside(file, format);
        coordinates_are_guessed = true;
        guesses.push_back(fmt::format("the coordinates are taken from {}", coordinates.string()));
    }
    if (!coordinates.empty()) take_coordinates(structure, coordinates, units, Place{coordinates.string()});
    if (!box.empty()) structure.box = box_of_numbers(box, Place{"--box"});
    if (structure.lacks_box && !structure.box.has_cell() &&
        count_small_molecules(structure) >= fewest_molecules_of_a_solvent)
        Place{coordinates.string()}.fail(
            "has no box, and the system has a solvent; give the box's lengths in nm with --box");

    plane_is_guessed = format == FileFormat::lammps_data && looks_like_a_plane(structure, customs());
    if (plane_is_guessed) structure.stated_dimensions = {2, Place{file.string()}};
    if (structure.dimensions() == 2) structure.box = in_plane(structure.box);
    solution = find_solution(structure, units);
    if (!box.empty()) refuse_box_in_angstroms(structure, units);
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
        if (stage.thermostat && stage.thermostat->first_temperature >= 0)
            return protocol.units.temperature * *stage.thermostat->first_temperature;
    }
    return std::nullopt;
}

}  // namespace quadrel::md

#include "md/input/draft_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_names.hpp"
#include "base/text_file.hpp"
#include "md/io/coordinates.hpp"
#include "md/io/elements.hpp"
#include "md/io/lammps_script.hpp"

namespace quadrel::md {
namespace {

Units units_named(const std::string& name) {
    if (!is_one_of(lower_case(name), "md reduced"))
        throw InputError(fmt::format(R"(the units must be "md" or "reduced", not {})", quote(name)));
    return lower_case(name) == "md" ? md_units : reduced_units;
}

Units units_of_lammps_input(const std::filesystem::path& path) {
    for (LammpsScript script(path); script.next();) {
        if (script.name() != "units" || script.arguments().empty()) continue;
        return lower_case(script.arguments().front()) == "lj" ? reduced_units : md_units;
    }
    return reduced_units;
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

}  // namespace

DraftInput::DraftInput(const std::filesystem::path& input, const DraftOptions& options)
    : file(input), coordinates(options.coordinates), format(identify_format(input)) {
    if (options.units) {
        units = units_named(*options.units);
    } else if (format == FileFormat::lammps_input) {
        units = units_of_lammps_input(file);
    } else if (format == FileFormat::xyz || format == FileFormat::lammps_data) {
        units = looks_like_matter(read_structure(file, reduced_units)) ? md_units : reduced_units;
        guesses.push_back(
            fmt::format(R"(the input states no units, and "{}" is a guess; --units sets them)", units.name));
    }
    structure = read_structure(file, units);
    if (coordinates.empty() && structure.positions.empty()) {
        coordinates = coordinates_beside(file, format);
        guesses.push_back(fmt::format("the coordinates are taken from {}", coordinates.string()));
    }
    if (!coordinates.empty()) take_coordinates(structure, coordinates, units, Place{coordinates.string()});
}

}  // namespace quadrel::md

#include "md/io/structure_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/file_names.hpp"
#include "base/text_file.hpp"
#include "md/io/amber/prmtop.hpp"
#include "md/io/amber/restart.hpp"
#include "md/io/charmm/reader.hpp"
#include "md/io/foreign_formats.hpp"
#include "md/io/gromacs/reader.hpp"
#include "md/io/lammps/data.hpp"
#include "md/io/lammps/input.hpp"
#include "md/io/opening_lines.hpp"
#include "md/io/openmm/reader.hpp"
#include "md/io/pdb/reader.hpp"
#include "md/io/xyz/reader.hpp"

namespace quadrel::md {
namespace {

using Path = std::filesystem::path;

/// A title, a count, and rows in which the residue's number, its name, the atom's name and its number take five columns
/// each, before the position.
bool is_gro(const OpeningLines& text) {
    const std::string_view row = text.line(2);
    const auto is_integer = [&](std::size_t start) { return parse_integer(trimmed(row.substr(start, 5))).has_value(); };
    return text.shape(1) == "i" && row.size() >= 38 && is_integer(0) && is_integer(15) && row.find('.', 20) == 24;
}

/// Lines of title that start with a star, a count, and rows of number, residue, two names and position.
bool is_charmm_card(const OpeningLines& text) {
    std::size_t row = 0;
    while (text.line(row).starts_with('*')) ++row;
    return row > 0 && text.shape(row).starts_with('i') && text.shape(row + 1).starts_with("iiww");
}

bool is_gromacs_topology(const OpeningLines& text) {
    return text.has("[defaults]") || text.has("[moleculetype]") || text.has("[atomtypes]") || text.has("[molecules]");
}

/// Adapters for readers that need less than a Format gives them.
template <auto read>
Structure without_companions(const Path& path, const Units& units, const Companions& /*companions*/) {
    return read(path, units);
}

template <auto read>
Structure in_own_units(const Path& path, const Units& /*units*/) {
    return read(path);
}

template <auto read>
Structure with_companions(const Path& path, const Units& /*units*/, const Companions& companions) {
    return read(path, companions);
}

Structure read_script(const Path& path, const Units& units, const Companions& companions) {
    return read_lammps_input(path, units, companions.variables);
}

Structure read_data(const Path& path, const Units& units) {
    return read_lammps_data(path, units);
}

Structure read_system_xml(const Path& path, const Companions& companions) {
    return read_openmm_system(path, companions.states);
}

struct Format {
    FileFormat format;
    std::string_view key;      ///< as the run file's `format` has it
    std::string_view title;    ///< for messages
    std::string_view endings;  ///< which decide only if the content does not
    bool has_own_units;
    Structure (*read_system)(const Path&, const Units&, const Companions&);  ///< null if it cannot be `file`
    Structure (*read_frame)(const Path&, const Units&);                      ///< null if it cannot be `coordinates`
    bool (*opens)(const OpeningLines&) = nullptr;                            ///< null if `judge_by_content` tells it
};

constexpr auto formats = std::to_array<Format>({
    {FileFormat::xyz, "xyz", "an XYZ file", ".xyz .extxyz", false, without_companions<read_xyz>, read_xyz_frame},
    {FileFormat::pdb, "pdb", "a PDB file", ".pdb .ent", false, without_companions<read_pdb>, read_pdb_frame},
    {FileFormat::lammps_data, "lammps-data", "a LAMMPS data file", ".data", false, without_companions<read_data>,
     nullptr},
    {FileFormat::lammps_input, "lammps-input", "a LAMMPS input", ".lmp .in", false, read_script, nullptr},
    {FileFormat::amber_prmtop, "prmtop", "an Amber prmtop", ".prmtop .parm7", true,
     without_companions<in_own_units<read_amber_prmtop>>, nullptr},
    {FileFormat::amber_restart, "rst7", "an Amber restart", ".inpcrd .rst7 .rst .restrt", true, nullptr,
     in_own_units<read_amber_restart>},
    {FileFormat::netcdf, "netcdf", "an Amber restart", ".ncrst .nc", true, nullptr, in_own_units<read_netcdf_restart>},
    {FileFormat::openmm_xml, "openmm", "an OpenMM file", ".xml", true, with_companions<read_system_xml>,
     in_own_units<read_openmm_state>},
    {FileFormat::gromacs_topology, "gromacs", "a GROMACS topology", ".top .itp", true,
     with_companions<read_gromacs_topology>, nullptr, is_gromacs_topology},
    {FileFormat::gro, "gro", "a GROMACS .gro file", ".gro", true, nullptr, in_own_units<read_gro>, is_gro},
    {FileFormat::psf, "psf", "a CHARMM PSF", ".psf", true, with_companions<read_charmm_system>, nullptr,
     [](const OpeningLines& text) { return text.first_word() == "PSF"; }},
    {FileFormat::charmm_coordinates, "crd", "a CHARMM coordinate file", ".cor .crd", true, nullptr,
     in_own_units<read_charmm_coordinates>, is_charmm_card},
});

/// Throws InputError if the format does not go with these units.
const Format& entry_for(FileFormat format, const Place& place, const Units& units) {
    const Format& entry = *std::ranges::find(formats, format, &Format::format);
    if (entry.has_own_units && units != md_units)
        place.fail(fmt::format(R"({} has units, and needs units = "md")", entry.title));
    return entry;
}

/// Enough for any header of a data file, and for the variables that may open an input.
constexpr int lines_to_judge_by = 1000;

/// For the formats that need not come in lines.
std::optional<FileFormat> judge_by_start(const std::filesystem::path& path) {
    const std::string bytes = read_start(path, 64);
    for (const std::string_view mark : {"CDF\x01", "CDF\x02", "CDF\x05", "\x89HDF"}) {
        if (bytes.starts_with(mark)) return FileFormat::netcdf;
    }
    if (bytes.find("<hoomd_xml") != std::string::npos) return std::nullopt;
    if (bytes.find("<?xml") != std::string::npos || bytes.find("<System") != std::string::npos)
        return FileFormat::openmm_xml;
    return std::nullopt;
}

/// A title that may be blank, a count of atoms, and then a row of reals.
bool is_amber_restart(const std::filesystem::path& path) {
    TextFile file(path);
    if (!file.next_line() || !file.next_words() || !parse_integer(file.words()[0]) || !file.next_words()) return false;
    const std::string_view first = file.words()[0];
    return first.find('.') != std::string_view::npos &&
           first.find_first_not_of("+-.0123456789Ee") == std::string_view::npos;
}

std::optional<FileFormat> judge_by_content(const std::filesystem::path& path) {
    const std::optional<FileFormat> by_start = judge_by_start(path);
    if (by_start == FileFormat::netcdf) return by_start;
    refuse_binary_file(path);
    if (by_start) return by_start;
    const OpeningLines text(path);
    for (const Format& entry : formats) {
        if (entry.opens != nullptr && entry.opens(text)) return entry.format;
    }
    refuse_foreign_text(path);

    TextFile file(path);
    if (!file.next_words()) Place{path.string()}.fail("the file is empty");
    if (is_one_of(file.words()[0], "%VERSION %FLAG")) return FileFormat::amber_prmtop;
    if (is_amber_restart(path)) return FileFormat::amber_restart;
    const bool starts_with_count = file.words().size() == 1 && parse_integer(file.words()[0]);

    // The first line of a data file and the second of an XYZ file are titles, which may say anything.
    std::optional<FileFormat> format;
    if (starts_with_count) format = FileFormat::xyz;
    int lines = 0;
    do {
        const Words& words = file.words();
        const bool counts_types =
            words.size() == 3 && lower_case(words[1]) == "atom" && lower_case(words[2]) == "types";
        if (counts_types) return FileFormat::lammps_data;
        if (!format && is_one_of(words[0], "units atom_style read_data pair_style include create_box")) {
            format = FileFormat::lammps_input;
        }
        if (!format && is_one_of(words[0], "ATOM HETATM CRYST1 REMARK")) format = FileFormat::pdb;
    } while (++lines < lines_to_judge_by && file.next_words());
    return format;
}

}  // namespace

FileFormat identify_format(const std::filesystem::path& path) {
    const std::filesystem::path name = without_gz(lower_case(path.filename().string()));
    const std::string ending = name.extension().string();
    const Place place{path.string()};

    if (const std::optional<FileFormat> format = judge_by_content(path)) return *format;
    refuse_foreign_name(path);

    // The file is faulty. The reader that its name suggests can best say how.
    for (const Format& entry : formats) {
        if (is_one_of(ending, entry.endings)) return entry.format;
    }
    if (name.stem() == "data") return FileFormat::lammps_data;
    if (name.stem() == "in") return FileFormat::lammps_input;
    place.refuse(
        "the format of this file",
        "it reads XYZ, PDB, Amber, OpenMM XML, GROMACS, CHARMM and LAMMPS files, and `format` in [system] names one");
}

FileFormat identify_format(const Path& path, const Setting* stated) {
    if (stated == nullptr) return identify_format(path);
    std::vector<std::string_view> keys(std::size(formats));
    std::ranges::transform(formats, keys.begin(), &Format::key);
    return std::ranges::find(formats, stated->choice(fmt::format("{}", fmt::join(keys, " "))), &Format::key)->format;
}

Structure read_structure(const Path& path, FileFormat format, const Units& units, const Companions& companions) {
    const Place place{path.string()};
    const Format& entry = entry_for(format, place, units);
    if (entry.read_system == nullptr)
        place.fail(fmt::format("{} goes in `coordinates`, with its topology in `file`", entry.title));
    const auto require = [&](FileFormat needed, const Place& given, std::string_view what) {
        if (format != needed) given.fail(fmt::format("this is for {}, and the system's file is {}", what, entry.title));
    };
    if (companions.settings) require(FileFormat::gromacs_topology, companions.settings->place, "a GROMACS topology");
    for (const DefinedRestraints& set : companions.restraints)
        require(FileFormat::gromacs_topology, set.defines.place, "a GROMACS topology");
    for (const auto& file : companions.parameters) require(FileFormat::psf, file.place, "a CHARMM PSF");
    for (const auto& variable : companions.variables)
        require(FileFormat::lammps_input, variable.place, "a LAMMPS input");
    return entry.read_system(path, units, companions);
}

Structure read_frame(const Path& path, FileFormat format, const Units& units) {
    const Place place{path.string()};
    const Format& entry = entry_for(format, place, units);
    if (entry.read_frame == nullptr)
        place.fail(
            fmt::format("{} goes in `file`; `coordinates` takes XYZ, PDB, .gro, .crd or a restart", entry.title));
    return entry.read_frame(path, units);
}

}  // namespace quadrel::md

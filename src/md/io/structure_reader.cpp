#include "md/io/structure_reader.hpp"

#include <array>

#include "base/file_names.hpp"
#include "base/text_file.hpp"
#include "md/io/amber/prmtop.hpp"
#include "md/io/amber/restart.hpp"
#include "md/io/foreign_formats.hpp"
#include "md/io/lammps/data.hpp"
#include "md/io/lammps/input.hpp"
#include "md/io/openmm/reader.hpp"
#include "md/io/pdb/reader.hpp"
#include "md/io/xyz/reader.hpp"

namespace quadrel::md {
namespace {

constexpr std::string_view readable_formats =
    "it reads XYZ, PDB, Amber, OpenMM XML, LAMMPS data and LAMMPS input files";

constexpr std::array<std::pair<FileFormat, std::string_view>, 8> usual_endings{{
    {FileFormat::xyz, ".xyz .extxyz"},
    {FileFormat::lammps_data, ".data"},
    {FileFormat::lammps_input, ".lmp .in"},
    {FileFormat::amber_prmtop, ".prmtop .parm7"},
    {FileFormat::amber_restart, ".inpcrd .rst7 .rst .restrt"},
    {FileFormat::netcdf, ".ncrst .nc"},
    {FileFormat::openmm_xml, ".xml"},
    {FileFormat::pdb, ".pdb .ent"},
}};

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
        if (!format && is_one_of(words[0], "units atom_style read_data pair_style include")) {
            format = FileFormat::lammps_input;
        }
        if (!format && is_one_of(words[0], "ATOM HETATM CRYST1 REMARK")) format = FileFormat::pdb;
    } while (++lines < lines_to_judge_by && file.next_words());
    return format;
}

void require_md_units(const std::filesystem::path& path, const Units& units) {
    if (units != md_units) Place{path.string()}.fail(R"(Amber's and OpenMM's files have units, and need units = "md")");
}

}  // namespace

FileFormat identify_format(const std::filesystem::path& path) {
    const std::filesystem::path name = without_gz(lower_case(path.filename().string()));
    const std::string ending = name.extension().string();
    const Place place{path.string()};

    if (const std::optional<FileFormat> format = judge_by_content(path)) return *format;
    refuse_foreign_name(path);

    // The file is faulty. The reader that its name suggests can best say how.
    for (const auto& [format, endings] : usual_endings) {
        if (is_one_of(ending, endings)) return format;
    }
    if (name.stem() == "data") return FileFormat::lammps_data;
    if (name.stem() == "in") return FileFormat::lammps_input;
    place.refuse("the format of this file", readable_formats);
}

Structure read_structure(const std::filesystem::path& path, const Units& units) {
    const FileFormat format = identify_format(path);
    if (format == FileFormat::xyz) return read_xyz(path, units);
    if (format == FileFormat::pdb) return read_pdb(path, units);
    if (format == FileFormat::lammps_data) return read_lammps_data(path, units);
    if (format == FileFormat::lammps_input) return read_lammps_input(path, units);

    require_md_units(path, units);
    if (format == FileFormat::amber_prmtop) return read_amber_prmtop(path);
    if (format == FileFormat::openmm_xml) return read_openmm_system(path);
    Place{path.string()}.fail("an Amber restart goes in `coordinates`, with its prmtop in `file`");
}

Structure read_frame(const std::filesystem::path& path, FileFormat format, const Units& units) {
    if (format == FileFormat::xyz) return read_xyz_frame(path, units);
    if (format == FileFormat::pdb) return read_pdb_frame(path, units);
    if (format == FileFormat::lammps_data || format == FileFormat::lammps_input || format == FileFormat::amber_prmtop) {
        Place{path.string()}.fail("a LAMMPS or prmtop file goes in `file`; `coordinates` takes XYZ, PDB or a restart");
    }

    require_md_units(path, units);
    if (format == FileFormat::amber_restart) return read_amber_restart(path);
    return format == FileFormat::netcdf ? read_netcdf_restart(path) : read_openmm_state(path);
}

}  // namespace quadrel::md

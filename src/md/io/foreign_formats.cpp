#include "md/io/foreign_formats.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/file_names.hpp"
#include "md/io/opening_lines.hpp"

namespace quadrel::md {
namespace {

using namespace std::string_view_literals;

/// A count and a title; perhaps a box; and rows of number, name, position, type and bonded atoms.
bool is_tinker(const OpeningLines& text) {
    const std::size_t row = text.is_numbers(1, 6) ? 2 : 1;
    const std::string shape = text.shape(row);
    return text.shape(0).starts_with('i') && shape.starts_with("iwrrri") && split_words(text.line(row))[0] == "1";
}

/// A title, a scale, three vectors, and the elements or their counts.
bool is_poscar(const OpeningLines& text) {
    return text.is_numbers(1, 1) && text.is_numbers(2, 3) && text.is_numbers(3, 3) && text.is_numbers(4, 3) &&
           !text.shape(5).empty() && text.shape(5).find('r') == std::string::npos;
}

/// Two titles, the count of atoms with the origin, and a count of points with a vector for each axis.
bool is_cube(const OpeningLines& text) {
    return text.shape(2).starts_with("irrr") && text.shape(3) == "irrr" && text.shape(4) == "irrr" &&
           text.shape(5) == "irrr" && text.shape(6) == "irrrr";
}

/// A title, a line of keys, three vectors, and the name of the first atom with its position below it.
bool is_dl_poly(const OpeningLines& text) {
    return text.shape(1).starts_with("ii") && text.is_numbers(2, 3) && text.is_numbers(3, 3) && text.is_numbers(4, 3) &&
           text.shape(5).starts_with('w') && text.is_numbers(6, 3);
}

/// Lines of title that start with a star, and further on the masses of types or a residue.
bool is_charmm_toppar(const OpeningLines& text) {
    return text.line(0).starts_with('*') && (text.has("MASS") || text.has("RESI"));
}

bool is_cif(const OpeningLines& text) {
    return text.has("data_") && (text.has("loop_") || text.has("_"));
}

bool is_molfile(const OpeningLines& text) {
    return trimmed(text.line(3)).ends_with("V2000") || trimmed(text.line(3)).ends_with("V3000");
}

constexpr std::string_view through_mdanalysis = "save one frame as PDB, with MDAnalysis or VMD";
constexpr std::string_view through_ase = "`ase convert` makes extended XYZ of it";
constexpr std::string_view through_gromacs = "`gmx trjconv` or `gmx editconf` saves its coordinates as a .gro file";
constexpr std::string_view through_ovito = "OVITO can export it as a LAMMPS data file, or as extended XYZ";
constexpr std::string_view through_open_babel = "Open Babel converts it to PDB or XYZ";
constexpr std::string_view by_unpacking = "unpack it; only gzip is read directly";

struct ForeignFormat {
    std::string_view name;
    std::string_view advice;
    std::string_view endings;  ///< in lower case; or whole names, for a format that has no ending
    bool (*opens)(const OpeningLines&) = nullptr;
    std::string_view magic = {};  ///< the bytes that mark a binary format
    std::size_t magic_offset = 0;
};

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"a GSD file of HOOMD-blue", through_ovito, ".gsd", nullptr, "\xDF\x65\xDF\x65\xDF\x65\xDF\x65"},
    {"a HOOMD-blue XML file", through_ovito, "", [](const OpeningLines& text) { return text.has("<hoomd_xml"); }},
    {"a DCD trajectory", through_mdanalysis, ".dcd", nullptr, "CORD", 4},
    {"a GROMACS XTC trajectory", through_gromacs, ".xtc", nullptr, "\0\0\x07\xCB"sv},
    {"a GROMACS TRR trajectory", through_gromacs, ".trr", nullptr, "\0\0\x07\xC9"sv},
    {"a GROMACS checkpoint (.cpt)", through_gromacs, ".cpt", nullptr, "\0\x02\x9F\x29"sv},
    {"a GROMACS run input (.tpr)", "name the .top, .gro and .mdp files that it was made of", ".tpr", nullptr,
     "VERSION ", 8},
    {"a GROMACS settings file (.mdp) in this place", "it goes in `settings`", ".mdp"},
    {"a GROMOS coordinate file (.g96)", through_gromacs, ".g96"},
    {"a CHARMM parameter or topology file in this place", "it goes in `parameters`", ".prm .rtf .str",
     is_charmm_toppar},
    {"a NAMD restart file", through_mdanalysis, ".coor .vel .xsc"},
    {"a LAMMPS dump file", "`write_data` saves a data file, and `dump extxyz` extended XYZ", ".lammpstrj .dump",
     [](const OpeningLines& text) { return text.first_word() == "ITEM:"; }},
    {"a binary LAMMPS dump file", through_ovito, "", nullptr, "DUMP", 8},
    {"a LAMMPS restart file", "`lmp -restart2data` makes a data file of it", ".restart", nullptr, "LammpS RestartT"},
    {"an Amber trajectory", "cpptraj can save one frame as a restart", ".mdcrd"},
    {"an OpenMM checkpoint", "save a State with `saveState`", ".chk", nullptr, "OpenMM Binary Checkpoint"},
    {"a Tinker XYZ file", "Tinker's `xyzpdb` converts it to PDB", ".txyz .arc", is_tinker},
    {"a Tripos MOL2 file", through_open_babel, ".mol2", [](const OpeningLines& text) { return text.has("@<TRIPOS>"); }},
    {"an SDF or MOL file", through_open_babel, ".sdf .mol", is_molfile},
    {"a CIF file (PDBx/mmCIF)", "`gemmi convert` makes a PDB file of it, and `ase convert` extended XYZ of a crystal",
     ".cif .mmcif .pdbx .bcif", is_cif},
    {"a VASP POSCAR file", through_ase, ".vasp poscar contcar", is_poscar},
    {"a DL_POLY CONFIG file", through_ase, "revcon", is_dl_poly},
    {"a Gaussian cube file", through_ase, ".cube", is_cube},
    {"an AtomEye CFG file", through_ase, ".cfg",
     [](const OpeningLines& text) { return text.has("Numberofparticles=") && text.has("H0(1,1)"); }},
    {"an ASE trajectory", through_ase, ".traj", nullptr, "- of Ulm"},
    {"a NumPy array", "Quadrel's Python package takes arrays", ".npy .npz", nullptr, "\x93NUMPY"},
    {"a spreadsheet or ZIP archive", "save a spreadsheet as CSV, or unpack an archive", ".xlsx .xls .ods .zip", nullptr,
     "PK\x03\x04"},
    {"a bzip2 file", by_unpacking, "", nullptr, "1AY&SY", 4},
    {"an xz file", by_unpacking, "", nullptr, "\xFD\x37zXZ"},
    {"a zstd file", by_unpacking, "", nullptr, "\x28\xB5\x2F\xFD"},
});

/// With a byte-order mark, or with a zero for every other byte.
bool is_utf16(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
    return bytes.find("\0\0"sv) == std::string_view::npos && 3 * std::ranges::count(bytes, '\0') > std::ssize(bytes);
}

}  // namespace

void refuse_binary_file(const std::filesystem::path& path) {
    const std::string bytes = read_start(path, 512);
    const Place place{path.string()};
    const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < 0x1A); };
    if (std::ranges::none_of(bytes, is_control) || is_utf16(bytes)) return;
    for (const ForeignFormat& format : foreign_formats) {
        if (!format.magic.empty() && bytes.find(format.magic, format.magic_offset) == format.magic_offset) {
            place.refuse(format.name, format.advice);
        }
    }
    if (20 * std::ranges::count_if(bytes, is_control) < std::ssize(bytes)) return;  // text with a stray byte
    refuse_foreign_name(path);
    place.fail("this is binary data, in no format that Quadrel knows");
}

void refuse_foreign_text(const std::filesystem::path& path) {
    const OpeningLines text(path);
    for (const ForeignFormat& format : foreign_formats) {
        if (format.opens != nullptr && format.opens(text)) Place{path.string()}.refuse(format.name, format.advice);
    }
}

void refuse_foreign_name(const std::filesystem::path& path) {
    const std::filesystem::path name = without_gz(lower_case(path.filename().string()));
    const std::string ending = (name.has_extension() ? name.extension() : name).string();
    for (const ForeignFormat& format : foreign_formats) {
        if (is_one_of(ending, format.endings)) Place{path.string()}.refuse(format.name, format.advice);
    }
}

}  // namespace quadrel::md

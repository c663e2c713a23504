#include "md/io/foreign_formats.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/file_names.hpp"
#include "base/text_file.hpp"

namespace quadrel::md {
namespace {

using namespace std::string_view_literals;

/// The first lines of a text file, with their comments and empty lines.
class OpeningLines {
public:
    explicit OpeningLines(const std::filesystem::path& path) {
        TextFile file(path);
        while (lines_.size() < most_lines && file.next_line()) lines_.emplace_back(file.line().substr(0, most_bytes));
    }

    /// Counted from 0; empty beyond the end.
    [[nodiscard]] std::string_view line(std::size_t index) const {
        return index < lines_.size() ? std::string_view(lines_[index]) : "";
    }

    /// A letter for each word of a line: i for an integer, r for another number and w for anything else.
    [[nodiscard]] std::string shape(std::size_t index) const {
        std::string letters;
        for (const std::string_view word : split_words(line(index))) {
            letters += parse_integer(word) ? 'i' : parse_real(word) ? 'r' : 'w';
        }
        return letters;
    }

    [[nodiscard]] bool is_numbers(std::size_t index, std::size_t count) const {
        return shape(index).size() == count && shape(index).find('w') == std::string::npos;
    }

    /// Whether a line starts so, but for blanks.
    [[nodiscard]] bool has(std::string_view start) const {
        return std::ranges::any_of(lines_, [&](std::string line) {
            std::erase_if(line, is_blank);
            return line.starts_with(start);
        });
    }

    /// Of the first line that has one.
    [[nodiscard]] std::string_view first_word() const {
        for (const std::string& line : lines_) {
            if (const Words words = split_words(line); !words.empty()) return words[0];
        }
        return {};
    }

private:
    static constexpr std::size_t most_lines = 200;
    static constexpr std::size_t most_bytes = 400;

    std::vector<std::string> lines_;
};

/// A count and a title; perhaps a box; and rows of number, name, position, type and bonded atoms.
bool is_tinker(const OpeningLines& text) {
    const std::size_t row = text.is_numbers(1, 6) ? 2 : 1;
    const std::string shape = text.shape(row);
    return text.shape(0).starts_with('i') && shape.starts_with("iwrrri") && split_words(text.line(row))[0] == "1";
}

/// A title, a count, and rows in which the residue's number, its name, the atom's name and its number take five columns
/// each, before the position.
bool is_gro(const OpeningLines& text) {
    const std::string_view row = text.line(2);
    const auto is_integer = [&](std::size_t start) { return parse_integer(trimmed(row.substr(start, 5))).has_value(); };
    return text.shape(1) == "i" && row.size() >= 44 && is_integer(0) && is_integer(15) && row.find('.') == 24;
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

/// Lines of title that start with a star, a count, and rows of number, residue, two names and position.
bool is_charmm_card(const OpeningLines& text) {
    std::size_t row = 0;
    while (text.line(row).starts_with('*')) ++row;
    return row > 0 && text.shape(row).starts_with('i') && text.shape(row + 1).starts_with("iiww");
}

/// Lines of title that start with a star, and further on the masses of types or a residue.
bool is_charmm_toppar(const OpeningLines& text) {
    return text.line(0).starts_with('*') && (text.has("MASS") || text.has("RESI"));
}

bool is_gromacs_topology(const OpeningLines& text) {
    return text.has("[defaults]") || text.has("[moleculetype]") || text.has("[atomtypes]") || text.has("[molecules]");
}

bool is_cif(const OpeningLines& text) {
    return text.has("data_") && (text.has("loop_") || text.has("_"));
}

bool is_molfile(const OpeningLines& text) {
    return trimmed(text.line(3)).ends_with("V2000") || trimmed(text.line(3)).ends_with("V3000");
}

constexpr std::string_view through_openmm =
    "OpenMM reads it, and can save a System with a PDB file or a State, which Quadrel reads";
constexpr std::string_view through_mdanalysis = "save one frame as PDB, with MDAnalysis or VMD";
constexpr std::string_view through_ase = "`ase convert` makes extended XYZ of it";
constexpr std::string_view through_gromacs = "`gmx trjconv` or `gmx editconf` saves its coordinates as PDB";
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
    {"a GROMACS run input (.tpr)", "OpenMM can save a System from the .top and .gro files that it was made of", ".tpr",
     nullptr, "VERSION ", 8},
    {"a GROMACS topology", through_openmm, ".itp", is_gromacs_topology},
    {"a GROMACS settings file (.mdp)", "the run file takes its place", ".mdp"},
    {"a GROMACS file", "`gmx editconf` saves a .gro or .g96 file as PDB", ".gro .g96", is_gro},
    {"a CHARMM PSF file", through_openmm, ".psf", [](const OpeningLines& text) { return text.first_word() == "PSF"; }},
    {"a CHARMM coordinate file", through_mdanalysis, ".cor", is_charmm_card},
    {"a CHARMM parameter or topology file", through_openmm, ".prm .rtf .str", is_charmm_toppar},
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

#include "md/io/pdb/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text_file.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/pdb/cell.hpp"
#include "md/io/pdb/columns.hpp"
#include "md/io/pdb/elements.hpp"

namespace quadrel::md {
namespace {

namespace pdb {

constexpr PdbField record_name{1, 6};
constexpr PdbField atom_name{13, 16};
constexpr PdbField location{17, 17};
constexpr PdbField residue_name{18, 21};  // CHARMM's names have a fourth letter
constexpr PdbField chain{22, 22};
constexpr PdbField residue_number{23, 26};
constexpr PdbField long_residue_number{23, 30};  // it may take the place of the insertion code, and the blanks after it
constexpr PdbField residue_id{22, 30};           // the chain, the number and the insertion code
constexpr std::array<PdbField, 3> position{{{31, 38}, {39, 46}, {47, 54}}};
constexpr PdbField segment{73, 76};
constexpr PdbField element{77, 78};
constexpr PdbField formal_charge{79, 80};

}  // namespace pdb

constexpr std::size_t most_overflow = 5;

/// Some writers let a long serial or residue number push the rest of the line along. The decimal points tell how far.
std::size_t overflow(std::string_view line) {
    for (std::size_t shift = 0; shift <= most_overflow && pdb::position[2].last + shift <= line.size(); ++shift) {
        const auto has_point = [&](PdbField field) { return line[field.last + shift - 4] == '.'; };
        if (std::ranges::all_of(pdb::position, has_point)) return shift;
    }
    return 0;
}

/// A PQR file has a charge and a radius in place of the occupancy and the temperature factor, and a PDBQT file a charge
/// in place of the segment. Both write it with three decimals or more, and the PDB format has two.
bool has_partial_charge(std::string_view line) {
    const auto is_charge = [](std::string_view word) {
        return word.size() >= 5 && word.find('.') <= word.size() - 4 && parse_real(word);
    };
    const Words rest = split_words(line.substr(pdb::position[2].last));
    return (rest.size() >= 2 && is_charge(rest[0]) && is_charge(rest[1]) && rest[0].size() > 5) ||
           is_charge(PdbField{71, 76}.in(line));
}

class PdbReader {
public:
    PdbReader(const std::filesystem::path& path, const Units& units)
        : file_(path), unit_(units.angstrom), cell_(unit_) {}

    Structure read() {
        bool has_ended = false;
        bool has_models = false;
        while (file_.next_line()) {
            const std::string name = record();
            if (is_pdb_atom(file_.line())) {
                if (has_ended) {
                    pass_other_models(has_models);
                    break;
                }
                read_atom();
            } else if (name.starts_with("ter")) {
                residue_key_.clear();
                first_locations_.clear();
            } else if (name == "endmdl" || name == "end" || name == "model") {
                has_ended = !frame_.positions.empty();
                has_models = has_models || name != "end";
            } else if (name == "conect") {
                if (!first_bond_) first_bond_ = file_.place();
            } else if (!has_ended) {
                cell_.read(name, file_.line(), file_.place());
            }
        }
        if (frame_.positions.empty()) Place{file_.place().file}.fail("there is no ATOM or HETATM record");
        if (other_locations_ > 0) {
            frame_.notes.push_back(Place{file_.place().file}.say(
                fmt::format("each atom has its first alternate location; {} others are not used", other_locations_)));
        }
        cell_.apply(frame_);
        return std::move(frame_);
    }

    /// For a file that is the whole system, and not only its coordinates.
    Structure read_system() {
        Structure system = read();
        cell_.require_whole_cell();
        if (first_partial_charge_) {
            first_partial_charge_->refuse("a PQR or PDBQT file, with its partial charges,",
                                          "extended XYZ takes a column of charges");
        }
        const auto note = [&](const Place& place, std::string_view text) { system.notes.push_back(place.say(text)); };
        if (first_bond_) note(*first_bond_, "CONECT records give no forces, so the atoms are not bonded");
        if (first_formal_charge_) note(*first_formal_charge_, "formal charges are not used; a [[type]] takes `charge`");
        if (guess_pdb_elements(system.labels, indents_)) {
            note(Place{file_.place().file}, "where columns 77 and 78 have no element, it is told from the atom's name");
        }
        return system;
    }

private:
    /// The file stands at the first atom after the first model. Models have the same atoms; parts that were joined by
    /// `cat`, each with its END, have not, and must not be lost.
    void pass_other_models(bool is_marked_as_model) {
        const Place start = file_.place();
        frame_.notes.push_back(start.say("only the first model is used; another starts here"));
        if (is_marked_as_model) return;
        std::size_t atoms = 1;
        while (file_.next_line() && record() != "end") atoms += is_pdb_atom(file_.line()) ? 1 : 0;
        if (const std::size_t first = frame_.positions.size() + other_locations_; atoms != first) {
            start.fail(
                fmt::format("{} atoms follow an END record, after {} before it; delete that record if they are "
                            "one system, or else these atoms",
                            atoms, first));
        }
    }

    [[nodiscard]] std::string record() const { return lower_case(pdb::record_name.in(file_.line())); }

    void read_atom() {
        const std::string_view line = file_.line();
        if (line.size() < pdb::position[2].last) {
            file_.place().fail(
                fmt::format("the record of atom {} ends before column {}; it is cut short, or has lost its columns",
                            frame_.positions.size() + 1, pdb::position[2].last));
        }
        const std::size_t shift = overflow(line);
        if (const char before = line[pdb::position[0].first + shift - 2];
            before == '-' || (shift > 0 && before != ' ')) {
            file_.place().fail("the x coordinate is too wide for its 8 columns; a PDB file has fixed columns");
        }
        const std::size_t serial_end = line.find_first_not_of("0123456789", pdb::atom_name.first - 2);
        const std::string_view names = line.substr(std::min(shift, serial_end - (pdb::atom_name.first - 2)));
        const std::string_view ending = line.substr(shift);

        const std::string key = fmt::format("{}/{}", pdb::residue_id.in(names), pdb::segment.in(ending));
        if (is_other_location(names, key)) {
            ++other_locations_;
            return;
        }
        enter_residue(names, key, pdb::segment.in(ending));

        // Before version 2 of the format, these columns held the entry's code and the number of the line.
        const std::string_view charge = pdb::formal_charge.in(ending);
        const bool has_element =
            charge.empty() || charge == "0" || charge.find_first_of("+-") != std::string_view::npos;
        Labels& labels = frame_.labels;
        labels.atoms.push_back({std::string(pdb::atom_name.in(names)),
                                static_cast<std::uint32_t>(labels.residues.size() - 1),
                                has_element ? element_of_symbol(pdb::element.in(ending)) : 0});
        const std::string_view name_columns = names.substr(pdb::atom_name.first - 1, 4);
        indents_.push_back(static_cast<std::uint8_t>(std::min<std::size_t>(4, name_columns.find_first_not_of(' '))));
        frame_.positions.push_back(unit_ * read_pdb_vector(line, pdb::position, "a coordinate", file_.place(), shift));

        if (!first_formal_charge_ && has_element && charge.find_first_of("123456789") != std::string_view::npos) {
            first_formal_charge_ = file_.place();
        }
        if (!first_partial_charge_ && has_partial_charge(ending)) first_partial_charge_ = file_.place();
    }

    /// Numbers that outgrow their columns wrap, turn to hexadecimal or hybrid-36, or become stars. So a residue is
    /// just a run of records that agree, and one whose number cannot be read is numbered on from the last.
    void enter_residue(std::string_view line, const std::string& key, std::string_view segment) {
        std::vector<Residue>& residues = frame_.labels.residues;
        const std::string_view name = pdb::residue_name.in(line);
        if (key == residue_key_) {
            const bool is_renamed = name != residues.back().name && pdb::location.in(line).empty();
            const bool starts_again = key.find('*') != std::string::npos && pdb::atom_name.in(line) == first_atom_name_;
            if (!is_renamed && !starts_again) return;
        }
        const std::int64_t next = residues.empty() ? 1 : residues.back().number + 1;
        const std::int64_t short_number = parse_integer(pdb::residue_number.in(line)).value_or(next);
        residues.push_back({std::string(name), parse_integer(pdb::long_residue_number.in(line)).value_or(short_number),
                            std::string(pdb::chain.in(line)), std::string(segment)});
        residue_key_ = key;
        first_atom_name_ = pdb::atom_name.in(line);
    }

    /// The other location of an atom may follow it directly, or come with those of a whole stretch of residues. It may
    /// also be another kind of residue, with other atoms.
    bool is_other_location(std::string_view line, const std::string& key) {
        const std::string_view letter = pdb::location.in(line);
        if (letter.empty()) return false;
        const std::string_view residue = pdb::residue_name.in(line);
        if (key == residue_key_ && residue != frame_.labels.residues.back().name) return true;
        return first_locations_.emplace(fmt::format("{}/{}", key, pdb::atom_name.in(line)), letter).first->second !=
               letter;
    }

    TextFile file_;
    double unit_;
    PdbCell cell_;
    Structure frame_;
    std::vector<std::uint8_t> indents_;  ///< by atom: the blanks before its name
    std::size_t other_locations_ = 0;
    std::map<std::string, std::string> first_locations_;  ///< their letters, by residue and atom, since the last TER

    // Of what only matters if the file is the whole system.
    std::optional<Place> first_bond_;
    std::optional<Place> first_formal_charge_;
    std::optional<Place> first_partial_charge_;

    // Of the residue that is being read.
    std::string residue_key_;
    std::string first_atom_name_;
};

}  // namespace

bool is_pdb_atom(std::string_view line) {
    // A serial of six or seven digits may reach back to the word ATOM.
    const std::string start = lower_case(line.substr(0, 6));
    return start == "hetatm" || start.substr(0, start.find_first_of(" \t0123456789")) == "atom";
}

Structure read_pdb_frame(const std::filesystem::path& path, const Units& units) {
    return PdbReader(path, units).read();
}

Structure read_pdb(const std::filesystem::path& path, const Units& units) {
    Structure structure = PdbReader(path, units).read_system();
    structure.files = {path};
    const Place place{path.string()};
    std::map<std::string, std::uint32_t> index_of;
    for (const AtomLabel& atom : structure.labels.atoms) {
        const std::string name = atom.atomic_number == 0 ? atom.name : std::string(element_symbol(atom.atomic_number));
        const auto [entry, is_new] = index_of.emplace(name, index_of.size());
        if (is_new) structure.species.push_back({name, place, std::nullopt});
        if (index_of.size() > max_types)
            place.fail(fmt::format("there are more species than the limit of {}", max_types));
        structure.types.push_back(entry->second);
    }
    return structure;
}

}  // namespace quadrel::md

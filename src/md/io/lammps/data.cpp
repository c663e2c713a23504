#include "md/io/lammps/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "md/io/lammps/atoms.hpp"
#include "md/io/lammps/data_layout.hpp"
#include "md/io/lammps/pairs/pairs.hpp"

namespace quadrel::md {
namespace {

class DataReader {
public:
    DataReader(const std::filesystem::path& path, const Units& run_units, const LammpsContext& context,
               LammpsMolecules& molecules)
        : file_(path),
          context_(context),
          molecules_(molecules),
          header_(read_data_header(file_)),
          units_(choose_units(run_units)) {
        structure_.files = {path};
        molecules_.ids.box = {header_.corner, header_.upper, header_.vectors};
        structure_.corner = units_.length * header_.corner;
        structure_.box.periodic = context.periodic;
        for (std::size_t axis = 0; axis < 3; ++axis)
            structure_.box.vectors[axis] = units_.length * header_.vectors[axis];
        for (std::size_t type = 1; type <= header_.types; ++type) {
            structure_.species.push_back({std::to_string(type), header_.types_place, std::nullopt});
        }
        for (TermTable& table : molecules_.tables) table.set_type_count(header_.count_of(table.kind().name, " types"));
    }

    Structure read() && {
        std::set<std::string> seen;
        while (!file_.words().empty()) {
            DataSection section(file_);
            const std::string name = lower_case(section.heading());
            if (!seen.insert(name).second)
                section.place().fail(fmt::format("the section {} is given twice", section.heading()));
            read_section(name, section);
        }
        if (structure_.size() == 0) {
            file_.place().fail(
                fmt::format("the file ends with no section Atoms, so with 0 of its {} atoms", header_.atoms));
        }
        for (const TermTable& table : molecules_.tables) {
            const std::size_t count = header_.count_of(table.kind().name, "s");
            if (table.rows().size() == count) continue;
            file_.place().fail(fmt::format("the file ends with no section for its {} {}s", count, table.kind().name));
        }
        settle_plane();
        return std::move(structure_);
    }

private:
    /// A file alone that has no bounds along z is one for two dimensions, if its atoms lie in the plane.
    void settle_plane() {
        const double round_off = 1e-12 * units_.length;  // LAMMPS's own margin
        const bool is_flat =
            std::ranges::all_of(structure_.positions, [&](Vec3 position) { return std::abs(position.z) <= round_off; });
        const int dimensions = context_.dimensions.value_or(header_.lacks_z && is_flat ? 2 : 3);
        const Place whole_file{file_.place().file};
        if (dimensions == 3 && header_.lacks_z) {
            whole_file.fail(
                R"(the header has no line "zlo zhi", which only a system in two dimensions can do without)");
        }
        if (dimensions == 3 || !is_flat) return;
        structure_.stated_dimensions = {2, whole_file};
        for (Vec3& position : structure_.positions) position.z = 0;
    }

    LammpsUnits choose_units(const Units& run_units) {
        const Place title{file_.place().file, 1};
        if (context_.units) {
            if (!header_.units.empty() && header_.units != context_.units->name) {
                note(title, fmt::format("the title says units = {}, but the input's {} are used", header_.units,
                                        context_.units->name));
            }
            return *context_.units;
        }
        if (!header_.units.empty()) return find_lammps_units(header_.units, run_units, title);
        if (run_units == reduced_units) return find_lammps_units("lj", run_units, title);
        note(title, "taken to be in LAMMPS's real units (Å, fs, kcal/mol); if not, add \"units = metal\" to the title");
        return find_lammps_units("real", run_units, title);
    }

    void read_section(const std::string& name, DataSection& section) {
        if (name == "atoms") {
            read_lammps_atoms(file_, section, header_, context_.atom_style, units_, structure_, molecules_.ids);
        } else if (name == "velocities") {
            read_lammps_velocities(file_, section, molecules_.ids.atoms, units_, structure_);
        } else if (name == "masses") {
            read_masses(section);
        } else if (name == "atom type labels") {
            read_labels(section);
        } else if (name == "pair coeffs") {
            read_coefficients(section, 1, header_.types);
        } else if (name == "pairij coeffs") {
            read_coefficients(section, 2, header_.types * (header_.types + 1) / 2);
        } else if (!read_term_section(name, section)) {
            section.place().refuse("the section " + quote(section.heading()));
        }
    }

    /// False if it is no section about bonds, angles, dihedrals or impropers.
    bool read_term_section(const std::string& name, DataSection& section) {
        const std::string_view kind = std::string_view(name).substr(0, std::min(name.find(' '), name.size() - 1));
        const std::string_view rest = std::string_view(name).substr(kind.size());
        TermTable* table = molecules_.find_table(kind);
        if (table == nullptr) return false;
        const std::size_t types = header_.count_of(kind, " types");
        if (rest == "s") {
            table->read_rows(file_, section, header_.count_of(kind, "s"), molecules_.ids.atoms);
        } else if (rest == " type labels") {
            while (section.next_row(types)) {
                section.require_width(2, "type label");
                table->set_label(file_.words()[0], file_.words()[1], file_.place());
            }
        } else if (rest != " coeffs") {
            return false;
        } else if (context_.skip_coefficients) {
            while (section.next_row(types)) continue;
        } else {
            table->read_coefficients(file_, section, units_, structure_.notes);
        }
        return true;
    }

    [[nodiscard]] std::uint32_t type_at(std::size_t word) const {
        return require_lammps_type(file_.words()[word], structure_.species, file_.place());
    }

    void read_masses(DataSection& section) {
        while (section.next_row(header_.types)) {
            section.require_width(2, "type mass");
            std::optional<double>& mass = structure_.species[type_at(0)].mass;
            if (mass) section.fail_row("repeats a type");
            mass = units_.mass * parse_lammps_mass(file_.words()[1], file_.place());
        }
    }

    void read_labels(DataSection& section) {
        while (section.next_row(header_.types)) {
            section.require_width(2, "type label");
            label_lammps_type(type_at(0), file_.words()[1], structure_.species, file_.place());
        }
    }

    /// For a file whose input has no pair style yet, or that has no input.
    PairStyle choose_pair_style(const DataSection& section, std::size_t like_pairs) {
        if (section.hint().empty())
            note(section.place(), "no pair style is named, so these are taken as epsilon and sigma");
        const PairStyle style = find_pair_style(section.hint().empty() ? "lj/cut" : section.hint(), section.place());
        if (!style.is_built_in()) {
            section.place().fail(fmt::format(
                "coefficients for {} need an input, with that pair_style before its read_data", style.name));
        }
        molecules_.has_charmm_pairs = style.is_charmm;
        if (style.is_charmm) structure_.forces.switch_shape = SwitchShape::charmm;
        if (!context_.units && !style.is_charmm && like_pairs > 1)
            note(section.place(), "unlike pairs mix by Lorentz-Berthelot here; LAMMPS's own default is geometric");
        return style;
    }

    /// Each row starts with `type_columns` types: one for a like pair, or two.
    void read_coefficients(DataSection& section, std::size_t type_columns, std::size_t rows) {
        if (context_.skip_coefficients) {
            while (section.next_row(rows)) continue;
            return;
        }
        std::optional<PairStyle> style;
        if (context_.pairs == nullptr) {
            style = choose_pair_style(section, type_columns == 1 ? rows : 0);
        } else if (!section.hint().empty() && !context_.pairs->fits_hint(section.hint())) {
            note(section.place(), fmt::format("marked {}, but read for the input's pair style", quote(section.hint())));
        }
        std::set<TypePair> seen;
        while (section.next_row(rows)) {
            if (file_.words().size() < type_columns) section.fail_row("needs two types");
            const TypePair types = type_pair(type_at(0), type_at(type_columns - 1));
            if (!seen.insert(types).second) section.fail_row("repeats a pair of types");
            const auto numbers = std::span(file_.words()).subspan(type_columns);
            if (!style) {
                context_.pairs->set_row(types, numbers, file_.place());
                continue;
            }
            // Morse's and Buckingham's styles have three numbers, which would pass for epsilon, sigma and a cutoff.
            if (section.hint().empty() && type_columns == 1 && numbers.size() > 2) {
                section.fail_row(R"(has more than epsilon and sigma; name its style, as in "Pair Coeffs # lj/cut")");
            }
            structure_.forces.pairs[types] = parse_pair_numbers(numbers, *style, units_, file_.place()).pair;
        }
    }

    void note(const Place& place, std::string_view text) { structure_.notes.push_back(place.say(text)); }

    TextFile file_;
    LammpsContext context_;
    LammpsMolecules& molecules_;
    Structure structure_;
    DataHeader header_;
    LammpsUnits units_;
};

}  // namespace

Structure read_lammps_sections(const std::filesystem::path& path, const Units& units, const LammpsContext& context,
                               LammpsMolecules& molecules) {
    return DataReader(path, units, context, molecules).read();
}

void settle_spheres(bool has_pair_style, const Place& place, Structure& structure) {
    if (structure.diameters.empty() || structure.grains) return;
    if (has_pair_style) {
        structure.optional_cores = std::exchange(structure.diameters, {});
    } else {
        structure.notes.push_back(
            place.say("there is no pair style, so these spheres are taken as hard cores that neither spin nor rub, "
                      "unless the run file has [grains]"));
    }
}

LammpsHints read_lammps_hints(const std::filesystem::path& path) {
    TextFile file(path);
    LammpsHints hints{read_data_header(file).units, std::nullopt};
    for (bool more = !file.words().empty(); more; more = file.next_words()) {
        if (file.words().size() != 2 || !is_one_of(lower_case(file.words()[0]), "pair pairij")) continue;
        const DataSection section(file);
        if (!section.hint().empty()) hints.pair_style = find_pair_style(section.hint(), section.place());
        break;
    }
    return hints;
}

Structure read_lammps_data(const std::filesystem::path& path, const Units& units, const LammpsContext& context) {
    LammpsMolecules molecules;
    Structure structure = read_lammps_sections(path, units, context, molecules);
    const Place place{path.string()};
    for (const TermTable& table : molecules.tables) {
        if (table.rows().empty() || table.has_style()) continue;
        place.fail(
            fmt::format("the {0}s have no coefficients; name a LAMMPS input with {0}_style and {0}_coeff as the `file`",
                        table.kind().name));
    }
    if (!molecules.bonds().rows().empty()) {
        structure.notes.push_back(
            place.say("atoms up to three bonds apart have no pair force, as is LAMMPS's default; an input's "
                      "special_bonds can change that"));
    }
    build_molecules(molecules, place, structure);
    settle_spheres(!structure.forces.pairs.empty(), place, structure);
    return structure;
}

}  // namespace quadrel::md

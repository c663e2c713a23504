#include "md/io/lammps/atoms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

struct AtomRow {
    std::int64_t id = 0;
    std::int64_t molecule = 0;
    std::int64_t line = 0;
    std::uint32_t type = 0;
    double charge = 0;
    double diameter = 0;
    double mass = 0;
    Vec3 as_written;
    Vec3 position;
};

std::optional<AtomStyle> stated_style(const DataSection& section, std::optional<AtomStyle> from_input) {
    if (!names_atom_style(section.hint())) return from_input;
    const AtomStyle hinted = find_atom_style(section.hint(), section.place());
    if (from_input.value_or(hinted) != hinted) {
        section.place().fail(
            fmt::format("these atoms are in style {}, but the input has another atom_style", section.hint()));
    }
    return hinted;
}

/// The columns of the section, as its first row shows them.
struct Layout {
    AtomStyle style;
    std::string_view name;
    std::string columns;
    std::size_t position;
    bool has_images;

    [[nodiscard]] bool has_molecules() const { return style == AtomStyle::molecular || style == AtomStyle::full; }
    [[nodiscard]] std::size_t width() const { return position + (has_images ? 6 : 3); }
};

Layout layout_of(AtomStyle style, std::size_t width) {
    const auto with = [&](std::string_view name, std::string_view first_columns) {
        const std::size_t position = split_words(first_columns).size();
        const bool has_images = width >= position + 6;
        return Layout{style, name, fmt::format("{} x y z{}", first_columns, has_images ? " ix iy iz" : ""), position,
                      has_images};
    };
    if (style == AtomStyle::charge) return with("charge", "id type q");
    if (style == AtomStyle::sphere) return with("sphere", "id type diameter density");
    if (style == AtomStyle::molecular) return with("molecular", "id molecule type");
    return style == AtomStyle::full ? with("full", "id molecule type q") : with("atomic", "id type");
}

/// The styles that so many columns may be in, where nothing names one.
std::vector<AtomStyle> likely_styles(std::size_t width, bool has_terms) {
    using enum AtomStyle;
    const bool has_seven = width == 7 || width == 10;
    if (has_terms) return {has_seven ? full : molecular};
    if (has_seven) return {sphere, full};
    if (width == 6 || width == 9) return {molecular, charge};
    return {atomic};
}

void read_sphere(const TextFile& file, const LammpsUnits& units, AtomRow& row) {
    const double diameter = file.real(2, "a diameter");
    const double density = file.real(3, "a density");
    if (diameter < 0) file.place_of(2).fail(fmt::format("a diameter must be zero or positive, not {}", diameter));
    row.diameter = units.length * diameter;
    row.mass = units.mass * mass_of_sphere(diameter, density);
    if (row.mass <= 0 || !std::isfinite(row.mass)) {
        file.place_of(3).fail(fmt::format("a density must give a positive, finite mass, and {} does not", density));
    }
}

AtomRow read_row(const TextFile& file, const Layout& layout, const LammpsUnits& units, const Structure& structure) {
    AtomRow row;
    row.id = file.integer(0, "an atom's id");
    if (row.id < 1) file.place().fail(fmt::format("an atom's id must be positive, not {}", row.id));
    row.line = file.place().line;
    if (layout.has_molecules()) row.molecule = file.integer(1, "a molecule's id");
    if (row.molecule < 0)
        file.place_of(1).fail(fmt::format("a molecule's id must be zero or positive, not {}", row.molecule));
    row.type = require_lammps_type(file.words()[layout.has_molecules() ? 2 : 1], structure.species, file.place());
    if (layout.style == AtomStyle::charge || layout.style == AtomStyle::full)
        row.charge = units.charge * file.real(layout.position - 1, "a charge");
    if (layout.style == AtomStyle::sphere) read_sphere(file, units, row);
    row.as_written = file.vector(layout.position, "a coordinate");
    row.position = units.length * row.as_written;
    for (std::size_t axis = 0; layout.has_images && axis < 3; ++axis) {
        const auto image = static_cast<double>(file.integer(layout.position + 3 + axis, "an image flag"));
        if (structure.box.periodic[axis]) row.position += image * structure.box.vectors[axis];
    }
    return row;
}

/// The section as it reads in one style.
struct Reading {
    Layout layout;
    std::vector<AtomRow> rows;
};

/// Reads the rows in each of the styles, and gives a style up when a row does not fit it.
Reading read_rows(TextFile& file, DataSection& section, const DataHeader& header, std::optional<AtomStyle> style,
                  const LammpsUnits& units, const Structure& structure) {
    section.next_row(header.atoms);
    const std::size_t width = file.words().size();
    std::vector<Reading> readings;
    for (const AtomStyle candidate : style ? std::vector{*style} : likely_styles(width, header.has_terms())) {
        readings.push_back({layout_of(candidate, width), {}});
    }
    do {
        for (auto reading = readings.begin(); reading != readings.end();) {
            try {
                section.require_width(reading->layout.width(), reading->layout.columns);
                reading->rows.push_back(read_row(file, reading->layout, units, structure));
                ++reading;
            } catch (const InputError&) {
                if (readings.size() == 1) throw;
                reading = readings.erase(reading);
            }
        }
    } while (section.next_row(header.atoms));

    if (readings.size() > 1) {
        section.place().fail(fmt::format(
            R"(the atom style is ambiguous: the rows fit both {1} and {0}; write "Atoms # {1}" or "Atoms # {0}")",
            readings[0].layout.name, readings[1].layout.name));
    }
    if (!style && readings[0].layout.style == AtomStyle::sphere) {
        section.place().fail(
            R"(the atom style is ambiguous: the rows do not fit full; write "Atoms # sphere" if that is the style)");
    }
    return std::move(readings[0]);
}

void sort_by_id(std::vector<AtomRow>& rows, const std::string& file) {
    const auto by_id = [](const AtomRow& a, const AtomRow& b) { return a.id < b.id; };
    if (!std::is_sorted(rows.begin(), rows.end(), by_id)) std::sort(rows.begin(), rows.end(), by_id);
    for (std::size_t i = 1; i < rows.size(); ++i) {
        if (rows[i].id != rows[i - 1].id) continue;
        const auto [first, second] = std::minmax(rows[i - 1].line, rows[i].line);
        Place{file, second}.fail(fmt::format("the atom id {} is given twice, first on line {}", rows[i].id, first));
    }
}

std::optional<std::size_t> index_of(std::int64_t id, const std::vector<std::int64_t>& ids) {
    if (id < ids.front() || id > ids.back()) return std::nullopt;
    const bool has_gaps = ids.back() - ids.front() >= std::ssize(ids);
    if (!has_gaps) return id - ids.front();
    const auto found = std::lower_bound(ids.begin(), ids.end(), id);
    if (*found != id) return std::nullopt;
    return found - ids.begin();
}

}  // namespace

double mass_of_sphere(double diameter, double density) {
    return diameter > 0 ? density * std::numbers::pi / 6 * std::pow(diameter, 3) : density;
}

void read_lammps_atoms(TextFile& file, DataSection& section, const DataHeader& header, std::optional<AtomStyle> style,
                       const LammpsUnits& units, Structure& structure, LammpsIds& ids) {
    auto [layout, rows] = read_rows(file, section, header, stated_style(section, style), units, structure);
    if (header.has_terms() && !layout.has_molecules()) {
        section.place().fail(fmt::format(
            "the atom style {} cannot have the bonds, angles or dihedrals that the header counts", layout.name));
    }
    sort_by_id(rows, file.place().file);

    const std::size_t count = rows.size();
    ids.atoms.resize(count);
    ids.ranks.resize(count);
    ids.molecules.resize(layout.has_molecules() ? count : 0);
    structure.types.resize(count);
    structure.charges.resize(count);
    structure.positions.resize(count);
    for (std::size_t i = count; i-- > 0;) {  // backwards, so that a species ends up with the line of its first atom
        ids.atoms[i] = rows[i].id;
        ids.ranks[i] = rows[i].line;
        if (layout.has_molecules()) ids.molecules[i] = rows[i].molecule;
        structure.types[i] = rows[i].type;
        structure.charges[i] = rows[i].charge;
        structure.positions[i] = rows[i].position;
        structure.species[rows[i].type].place.line = rows[i].line;
    }
    if (layout.style == AtomStyle::sphere) {
        for (const AtomRow& row : rows) {
            structure.diameters.push_back(row.diameter);
            structure.masses.push_back(row.mass);
        }
    }
    if (header.is_general) return;

    // An atom that is in the box keeps its coordinates to the last bit, since it may lie on the surface of a region.
    const Images images(Box{header.vectors, structure.box.periodic});
    ids.positions.reserve(count);
    for (const AtomRow& row : rows)
        ids.positions.push_back(row.as_written -
                                combine(header.vectors, ids.box.laps_of(row.as_written, images.to_fractions())));
}

std::uint32_t atom_in_row(const TextFile& file, const DataSection& section, std::size_t word,
                          const std::vector<std::int64_t>& ids) {
    if (ids.empty()) section.place().fail(fmt::format("the section {} must come after Atoms", section.heading()));
    const std::int64_t id = file.integer(word, "an atom's id");
    const std::optional<std::size_t> index = index_of(id, ids);
    if (!index) section.fail_row(fmt::format("is for the id {}, which no atom has", id));
    return static_cast<std::uint32_t>(*index);
}

void read_lammps_velocities(TextFile& file, DataSection& section, const std::vector<std::int64_t>& ids,
                            const LammpsUnits& units, Structure& structure) {
    if (ids.empty()) section.place().fail("the section Velocities must come after Atoms");
    const bool has_spin = !structure.diameters.empty();
    structure.velocities.resize(ids.size());
    structure.spins.resize(has_spin ? ids.size() : 0);
    std::vector<bool> given(ids.size());
    while (section.next_row(ids.size())) {
        section.require_width(has_spin ? 7 : 4, has_spin ? "id vx vy vz wx wy wz" : "id vx vy vz");
        const std::uint32_t index = atom_in_row(file, section, 0, ids);
        if (given[index]) section.fail_row(fmt::format("is the second one for the id {}", ids[index]));
        given[index] = true;
        structure.velocities[index] = units.velocity * file.vector(1, "a velocity");
        if (has_spin) structure.spins[index] = file.vector(4, "an angular velocity") / units.time();
    }
}

}  // namespace quadrel::md

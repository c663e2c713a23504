#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// The units that a pair table states before its first row, as factors into the run's. Under "reduced", numbers are
/// taken as written whatever the table says.
struct TableUnits {
    double length = 1;
    double energy = 1;
    std::optional<Place> stated_at;

    /// Takes in LAMMPS's tag "UNITS: real", or a heading such as "r (Å), U (kcal/mol)". Throws InputError for units
    /// that cannot be converted.
    void read(std::string_view line, const Units& run_units, const Place& place);
};

/// A column as a heading names it: "Energy [eV]" has the name "energy" and the unit "ev".
struct ColumnTitle {
    std::string name;
    std::string unit;
};

/// In lower case. Empty unless the line, which may be a comment, looks like the heading of a table's columns.
std::vector<ColumnTitle> parse_heading(std::string_view line);

}  // namespace quadrel::md

#include "md/io/tables/thermo_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/place.hpp"
#include "base/words.hpp"

namespace quadrel::md {
namespace {

/// All columns that can stand before the density, in their order.
constexpr std::string_view leading_columns =
    "step time temperature potential kinetic total pressure volume collisions rotational pxx pyy pzz pxy pxz pyz";

CsvRow header(const ThermoColumns& columns) {
    CsvRow names{"step", "time", "temperature", "potential", "kinetic", "total", "pressure", "volume"};
    if (columns.collisions) names.emplace_back("collisions");
    if (columns.rotational) names.emplace_back("rotational");
    if (columns.pressure_tensor) names.insert(names.end(), {"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"});
    if (columns.box) names.emplace_back("density");
    names.insert(names.end(), columns.terms.begin(), columns.terms.end());
    if (columns.box) names.insert(names.end(), {"box_x", "box_y", "box_z"});
    if (columns.packing) names.emplace_back("packing");
    return names;
}

/// No cell of a thermo.csv is quoted.
CsvRow split_cells(const std::string& line) {
    CsvRow cells;
    std::istringstream rest(line);
    for (std::string cell; std::getline(rest, cell, ',');) cells.push_back(cell);
    return cells;
}

CsvRow stored_header(const std::filesystem::path& csv) {
    std::ifstream file(csv);
    std::string line;
    std::getline(file, line);
    return split_cells(line);
}

}  // namespace

ThermoWriter::ThermoWriter(const std::filesystem::path& path, const ThermoColumns& columns, std::uint64_t kept)
    : names_(kept > 0 ? stored_header(path) : header(columns)), file_(path, names_, kept) {}

void ThermoWriter::write_row(const Thermo& row, const Mat3& pressure_tensor) {
    const auto& [px, py, pz] = pressure_tensor;
    const auto& [box_x, box_y, box_z] = row.box_lengths;
    std::map<std::string, double> measured = row.terms;
    measured.insert({{"temperature", row.temperature},
                     {"potential", row.potential},
                     {"kinetic", row.kinetic},
                     {"rotational", row.rotational},
                     {"total", row.total},
                     {"pressure", row.pressure},
                     {"volume", row.volume},
                     {"density", row.density},
                     {"packing", row.packing},
                     {"pxx", px.x},
                     {"pyy", py.y},
                     {"pzz", pz.z},
                     {"pxy", px.y},
                     {"pxz", px.z},
                     {"pyz", py.z},
                     {"box_x", box_x},
                     {"box_y", box_y},
                     {"box_z", box_z}});
    CsvRow cells;
    for (const std::string& name : names_) {
        cells.push_back(name == "step"         ? fmt::to_string(row.step)
                        : name == "time"       ? rounded_cell(row.time)
                        : name == "collisions" ? fmt::to_string(row.collisions)
                                               : fmt::to_string(measured[name]));
    }
    file_.write_row(cells);
}

bool has_box_columns(const std::filesystem::path& csv) {
    return std::ranges::count(stored_header(csv), "density") > 0;
}

FileMark copy_with_box_columns(const std::filesystem::path& from, std::uint64_t bytes, const std::filesystem::path& to,
                               double density, const Box& box, double packing) {
    const CsvRow names = stored_header(from);
    const auto density_place =
        std::ranges::count_if(names, [](const std::string& name) { return is_one_of(name, leading_columns); });
    const Vec3 lengths = box.lengths();
    CsvRow new_names{"density", "box_x", "box_y", "box_z"};
    CsvRow values{fmt::to_string(density), fmt::to_string(lengths.x), fmt::to_string(lengths.y),
                  fmt::to_string(lengths.z)};
    if (packing > 0) {
        new_names.emplace_back("packing");
        values.push_back(fmt::to_string(packing));
    }

    std::ifstream source(from);
    OutputFile copy(to);
    std::string line;
    for (std::uint64_t read = 0; read < bytes && std::getline(source, line); read += line.size() + 1) {
        CsvRow cells = split_cells(line);
        if (cells.size() != names.size()) Place{from.string()}.fail("a row has been changed since it was written");
        const CsvRow& added = read == 0 ? new_names : values;
        cells.insert(cells.begin() + density_place, added.front());
        cells.insert(cells.end(), added.begin() + 1, added.end());
        copy.append(csv_line(cells));
    }
    return copy.mark();
}

}  // namespace quadrel::md

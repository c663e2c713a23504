#include "md/io/tables/thermo_writer.hpp"

#include <fmt/format.h>

namespace quadrel::md {

namespace {

CsvRow header(const ThermoColumns& columns) {
    CsvRow names{"step", "time", "temperature", "potential", "kinetic", "total", "pressure", "volume"};
    if (columns.collisions) names.emplace_back("collisions");
    if (columns.pressure_tensor) names.insert(names.end(), {"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"});
    if (columns.density) names.emplace_back("density");
    names.insert(names.end(), columns.terms.begin(), columns.terms.end());
    return names;
}

}  // namespace

ThermoWriter::ThermoWriter(const std::filesystem::path& path, const ThermoColumns& columns, std::uint64_t kept)
    : file_(path, header(columns), kept), columns_(columns) {}

void ThermoWriter::write_row(const Thermo& row, const Mat3& pressure_tensor) {
    CsvRow cells{fmt::to_string(row.step), rounded_cell(row.time)};
    const auto add = [&](auto... values) { (cells.push_back(fmt::to_string(values)), ...); };
    const auto& [px, py, pz] = pressure_tensor;
    add(row.temperature, row.potential, row.kinetic, row.total, row.pressure, row.volume);
    if (columns_.collisions) add(row.collisions);
    if (columns_.pressure_tensor) add(px.x, py.y, pz.z, px.y, px.z, py.z);
    if (columns_.density) add(row.density);
    for (const std::string& term : columns_.terms) add(row.terms.at(term));
    file_.write_row(cells);
}

}  // namespace quadrel::md

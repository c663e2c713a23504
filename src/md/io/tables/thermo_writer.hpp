#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/vec3.hpp"
#include "md/io/tables/csv_writer.hpp"
#include "quadrel/thermo.hpp"

namespace quadrel::md {

/// What follows the eight columns that are always there.
struct ThermoColumns {
    bool collisions = false;
    bool pressure_tensor = false;
    bool density = false;
    std::vector<std::string> terms{};  ///< keys of `Thermo::terms`
};

/// Writes thermo.csv. A row is in the file, whole, as soon as `write_row` returns.
class ThermoWriter {
public:
    explicit ThermoWriter(const std::filesystem::path& path, const ThermoColumns& columns = {}, std::uint64_t kept = 0);

    void write_row(const Thermo& row, const Mat3& pressure_tensor = {});
    FileMark mark() { return file_.mark(); }
    void close() { file_.close(); }

private:
    CsvWriter file_;
    ThermoColumns columns_;
};

}  // namespace quadrel::md

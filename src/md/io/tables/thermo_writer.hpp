#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "md/io/tables/csv_writer.hpp"
#include "md/model/box.hpp"
#include "quadrel/thermo.hpp"

namespace quadrel::md {

/// What follows the eight columns that are always there.
struct ThermoColumns {
    bool collisions = false;
    bool pressure_tensor = false;
    bool box = false;                  ///< the density before the terms, and the lengths of the box after them
    std::vector<std::string> terms{};  ///< keys of `Thermo::terms`
    bool rotational = false;
    bool packing = false;  ///< last of all
};

/// Writes thermo.csv. A row is in the file, whole, as soon as `write_row` returns.
class ThermoWriter {
public:
    /// A file that goes on from `kept` bytes keeps the columns that it has.
    explicit ThermoWriter(const std::filesystem::path& path, const ThermoColumns& columns = {}, std::uint64_t kept = 0);

    void write_row(const Thermo& row, const Mat3& pressure_tensor = {});

    FileMark mark() { return file_.mark(); }
    void close() { file_.close(); }

private:
    CsvRow names_;
    CsvWriter file_;
};

/// Whether a thermo.csv was written with `ThermoColumns::box`.
bool has_box_columns(const std::filesystem::path& csv);

/// Copies the first `bytes` of a thermo.csv that lacks those columns to a file that has them, as they are for a box
/// that never changed. A `packing` above 0 gets a column too. Returns the mark of the copy, which is then on the disk.
FileMark copy_with_box_columns(const std::filesystem::path& from, std::uint64_t bytes, const std::filesystem::path& to,
                               double density, const Box& box, double packing = 0);

}  // namespace quadrel::md

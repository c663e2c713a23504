#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/output_file.hpp"

namespace quadrel::md {

using CsvRow = std::vector<std::string>;

/// A line of a CSV file, with its end. Cells are quoted where RFC 4180 needs it.
std::string csv_line(const CsvRow& cells);

/// The cell for a time or a distance that was worked out from settings: 15 digits, so that 3 * 0.1 reads 0.3.
/// Measurements get every digit.
std::string rounded_cell(double value);

/// A row is in the file, whole, as soon as `write_row` returns.
class CsvWriter {
public:
    /// Goes on from `kept` bytes, if there are any.
    CsvWriter(const std::filesystem::path& path, const CsvRow& header, std::uint64_t kept = 0) : file_(path, kept) {
        if (kept == 0) write_row(header);
    }

    void write_row(const CsvRow& cells) { file_.append(csv_line(cells)); }

    void write_rows(const std::vector<CsvRow>& rows) {
        std::string lines;
        for (const CsvRow& cells : rows) lines += csv_line(cells);
        file_.append(lines);
    }

    FileMark mark() { return file_.mark(); }
    void close() { file_.close(); }

private:
    OutputFile file_;
};

}  // namespace quadrel::md

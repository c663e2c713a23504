#include "md/io/tables/csv_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace quadrel::md {

namespace {

std::string quoted_if_needed(const std::string& cell) {
    if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

}  // namespace

std::string csv_line(const CsvRow& cells) {
    CsvRow texts(cells.size());
    std::ranges::transform(cells, texts.begin(), quoted_if_needed);
    return fmt::format("{}\n", fmt::join(texts, ","));
}

std::string rounded_cell(double value) {
    return fmt::format("{:.15g}", value);
}

}  // namespace quadrel::md

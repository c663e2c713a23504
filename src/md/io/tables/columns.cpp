#include "md/io/tables/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t max_columns = 256;

/// Names hold those of types, so they may be quoted, with commas, doubled quotes and line ends inside.
std::vector<std::string> read_column_names(TextFile& file) {
    std::vector<std::string> names(1);
    bool is_quoted = false;
    while (file.next_line() && file.line_has_end()) {
        for (char before = 0; const char letter : file.line()) {
            if (letter == '"') is_quoted = !is_quoted;
            if (letter == ',' && !is_quoted) {
                names.emplace_back();
            } else if (letter != '"' || (is_quoted && before == '"')) {
                names.back() += letter;
            }
            before = letter;
        }
        if (names.size() > max_columns)
            file.place().fail(fmt::format("there are more columns than the limit of {}", max_columns));
        if (!is_quoted) return names;
        names.back() += '\n';
    }
    return {};
}

}  // namespace

Columns::Columns(const std::filesystem::path& path, Gaps gaps) : place_{path.string()} {
    TextFile file(path);
    names_ = read_column_names(file);
    columns_.resize(names_.size());
    while (file.next_line() && file.line_has_end()) {
        std::string_view rest = trimmed(file.line());
        if (rest.empty()) continue;
        if (const std::size_t cells = 1 + std::ranges::count(rest, ','); cells != names_.size())
            file.place().fail(fmt::format("this row has {} cells, and the header {}", cells, names_.size()));
        for (std::size_t column = 0; column < names_.size(); ++column) {
            const std::string_view cell = rest.substr(0, rest.find(','));
            const std::optional<double> value = gaps == Gaps::allowed && cell.empty() ? NAN : parse_real(trimmed(cell));
            if (!value)
                file.place().fail(
                    fmt::format("{} must be a finite number, not {}", quote(names_[column]), quote(cell)));
            columns_[column].push_back(*value);
            rest.remove_prefix(std::min(rest.size(), cell.size() + 1));
        }
    }
}

std::span<const double> Columns::operator[](std::string_view name) const {
    require(name);
    return columns_[std::ranges::find(names_, name) - names_.begin()];
}

void Columns::require(std::string_view name) const {
    if (!has(name)) place_.fail("there is no column " + quote(name));
}

bool Columns::has(std::string_view name) const {
    return std::ranges::count(names_, name) > 0;
}

std::span<const double> Columns::rising(std::string_view name) const {
    const std::span<const double> values = (*this)[name];
    const auto fall = std::ranges::is_sorted_until(values);
    if (fall != values.end()) place_.fail(fmt::format("{} falls from {} to {}", quote(name), fall[-1], *fall));
    return values;
}

std::optional<Columns> read_rows(const std::filesystem::path& path, Columns::Gaps gaps) {
    if (!std::filesystem::exists(path)) return std::nullopt;
    Columns columns(path, gaps);
    return columns.rows() > 0 ? std::optional(std::move(columns)) : std::nullopt;
}

}  // namespace quadrel::md

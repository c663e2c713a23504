#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"

namespace quadrel::md {

/// The numbers in a CSV file that a run has written, or is writing. Every fault is an InputError.
class Columns {
public:
    /// Whether a cell may be empty, as that of a mean is that has had no sample.
    enum class Gaps { refused, allowed };

    /// A last row that is not complete is left out.
    explicit Columns(const std::filesystem::path& path, Gaps gaps = Gaps::refused);

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] std::size_t rows() const { return columns_.empty() ? 0 : columns_.front().size(); }
    [[nodiscard]] std::span<const double> operator[](std::string_view name) const;

    [[nodiscard]] bool has(std::string_view name) const;
    void require(std::string_view name) const;

    /// The same as [], for a column that must never fall.
    [[nodiscard]] std::span<const double> rising(std::string_view name) const;

private:
    Place place_;
    std::vector<std::string> names_;
    std::vector<std::vector<double>> columns_;
};

/// None if the file is not there, or has no row.
std::optional<Columns> read_rows(const std::filesystem::path& path, Columns::Gaps gaps = Columns::Gaps::refused);

}  // namespace quadrel::md

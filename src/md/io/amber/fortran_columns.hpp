#pragma once

#include <string_view>
#include <vector>

#include "base/text_file.hpp"

namespace quadrel::md {

/// Reads the lines of numbers that Fortran writes: each flush right in a field of one width, so that two may touch.
/// A line that does not keep to the fields is split at its blanks.
class FortranColumns {
public:
    explicit FortranColumns(std::size_t width) : width_(width) {}

    /// Appends the numbers on the file's line. `part` names where it is, as in "the section MASS".
    void read_line(const TextFile& file, std::string_view part, std::vector<double>& numbers);

private:
    bool split_into_fields(std::string_view line);

    std::size_t width_;
    bool has_kept_to_fields_ = true;
    Words words_;
};

}  // namespace quadrel::md

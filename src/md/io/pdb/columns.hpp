#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/place.hpp"
#include "base/vec3.hpp"
#include "base/words.hpp"

namespace quadrel::md {

/// A field of a PDB record. Its columns are counted from 1, and both included, as the format's description has them.
struct PdbField {
    std::size_t first;
    std::size_t last;

    /// Without the blanks around it.
    [[nodiscard]] std::string_view in(std::string_view line) const {
        return trimmed(line.substr(std::min(first - 1, line.size()), last - first + 1));
    }
};

/// Three numbers, whose fields have been pushed along by `shift` columns. `meaning` names one for a message.
inline Vec3 read_pdb_vector(std::string_view line, const std::array<PdbField, 3>& fields, std::string_view meaning,
                            const Place& place, std::size_t shift = 0) {
    Vec3 result;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const PdbField field{fields[axis].first + shift, fields[axis].last + shift};
        const std::optional<double> value = parse_real(field.in(line));
        if (!value) {
            place.fail(fmt::format("columns {} to {} must hold {}, not {}; a PDB file has fixed columns", field.first,
                                   field.last, meaning, quote(field.in(line))));
        }
        result[axis] = *value;
    }
    return result;
}

}  // namespace quadrel::md

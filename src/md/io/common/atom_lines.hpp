#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/output_file.hpp"
#include "base/vec3.hpp"

namespace quadrel::md {

/// Appends the text of one atom to a buffer. It is called from several threads at once.
using AtomFormatter = std::function<void(fmt::memory_buffer& text, std::size_t atom)>;

/// Writes a line for each atom, in order. Blocks of atoms are formatted in parallel, as that takes longer than writing.
void write_atom_lines(OutputFile& file, std::size_t atoms, const AtomFormatter& format);

/// Three numbers of `width` characters each, for a format of fixed columns. One that is too large loses decimals.
std::string in_columns(Vec3 numbers, std::size_t width, int decimals);

/// A user's name as one column of such a line: blanks, line breaks and control characters become '_'.
std::string as_column(std::string_view name);

}  // namespace quadrel::md

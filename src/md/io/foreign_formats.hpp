// Formats that users bring from other programs and that Quadrel does not read. Each is refused by its name, with a way
// to convert it.
#pragma once

#include <filesystem>

namespace quadrel::md {

/// Throws InputError if the file is binary: by name if its first bytes or its ending show the format. UTF-16 passes,
/// for `TextFile` to report.
void refuse_binary_file(const std::filesystem::path& path);

/// Throws InputError if the first lines of a text file are those of a foreign format.
void refuse_foreign_text(const std::filesystem::path& path);

/// Throws InputError if the file's name is that of a foreign format. For a file whose content has shown no format.
void refuse_foreign_name(const std::filesystem::path& path);

}  // namespace quadrel::md

#pragma once

#include <filesystem>

namespace quadrel {

/// The path that a file would have if it were unpacked: without its ending ".gz", if it has that.
inline std::filesystem::path without_gz(std::filesystem::path path) {
    if (path.extension() == ".gz") path.replace_extension();
    return path;
}

}  // namespace quadrel

#pragma once

#include <filesystem>
#include <span>

#include "formats/array.hpp"

namespace quadrel {

/// Reads a NumPy array in either memory order and either byte order. Integers other than int16 become float64.
/// Throws InputError.
Array read_npy(const std::filesystem::path& path);

void write_npy(const std::filesystem::path& path, const Array& array);

/// As float64. In `values`, the last axis of `shape` runs fastest.
void write_npy(const std::filesystem::path& path, std::span<const double> values, const Extents& shape);

}  // namespace quadrel

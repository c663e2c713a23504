#pragma once

#include <filesystem>

#include "md/io/structure_reader.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Replaces the positions and velocities by those of a second file, which the user gave at `named_at`. Its box wins
/// over the first file's, and its names of atoms serve where there were none.
void take_coordinates(Structure& structure, const std::filesystem::path& path, const Units& units,
                      const Place& named_at, const Setting* stated_format = nullptr);

/// The same for a frame that has been read, and has as many atoms. `format` tells how exact its box is.
void take_frame(Structure& structure, Structure frame, FileFormat format, const Units& units, const Place& source);

}  // namespace quadrel::md

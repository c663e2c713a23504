#pragma once

#include <filesystem>

#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Writes Amber's text restart (.rst7) from a frame of a `FrameMaker` that has velocities, in the units "md".
void write_rst7(const std::filesystem::path& path, Frame frame);

}  // namespace quadrel::md

#pragma once

#include <filesystem>

#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Writes GROMACS's .gro from a frame of a `FrameMaker` that has velocities: nm to three decimals, and nm/ps to four.
/// Names are cut to five characters, and numbers wrap round at 100,000, as in GROMACS.
void write_gro(const std::filesystem::path& path, const System& system, Frame frame);

}  // namespace quadrel::md

#pragma once

#include <filesystem>
#include <span>

#include "base/output_file.hpp"
#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Writes extended XYZ: species, positions as `Wrapping` puts them into the box, and velocities, with the digits
/// that read back to the same numbers. Under "md" units, lengths are in angstroms.
///
/// The species are the elements if the labels know them all. Otherwise they are the types, and masses and charges get a
/// column if the type does not tell them. So do diameters.
void write_xyz(const std::filesystem::path& path, const System& system, const Box& box, State state,
               std::span<const Vec3> spins = {});

/// Appends one frame of a trajectory: the species and the positions, in single precision, with the step and the
/// time.
void append_xyz_frame(OutputFile& file, const System& system, const PiecewiseFrame& frame);

}  // namespace quadrel::md

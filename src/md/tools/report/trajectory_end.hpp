#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

// Readers for the trajectory as a run writes it, and no other program's. They throw InputError.
namespace quadrel::md {

/// The box and the positions of the last whole frame; no positions if there is none yet.
Structure read_last_dcd_frame(const std::filesystem::path& path, const Units& units);

/// Gives the atoms of `frame` their species: the names of their types, or else their elements.
void read_psf_species(const std::filesystem::path& path, bool by_element, Structure& frame);

}  // namespace quadrel::md

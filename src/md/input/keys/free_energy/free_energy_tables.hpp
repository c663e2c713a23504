// [[variable]], [[bias]] and [alchemy] together. They are read in two parts, since selections need the Structure, and
// the rest needs the System that is made of it.
#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Whether there are windows, metadynamics or alchemy.
bool asks_for_free_energy(const Setting& run_file);

/// `folder` is that of the run file.
void select_for_free_energy(const Setting& run_file, const std::filesystem::path& folder, const Hydrogens& hydrogens,
                            Structure& structure, System& system);

/// Also makes a replica of each window or alchemical state, and gives `spec` the one of this number.
void read_free_energy_tables(const Setting& run_file, std::size_t replica, RunSpec& spec);

}  // namespace quadrel::md

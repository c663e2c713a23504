#pragma once

#include <cstdint>
#include <filesystem>

#include "base/setting.hpp"
#include "comm/communicator.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"
#include "quadrel/input.hpp"

namespace quadrel::md {

/// Whether the system is a lattice, and nothing else in the run file needs all its positions at once.
bool is_plain_lattice(const Setting& run_file);

/// The atoms that [system] asks for: read or generated, given other coordinates, and replicated.
/// Files are found relative to `folder`. A group of several ranks is for a plain lattice only. `atoms` may be null.
Structure build_structure(const Setting& run_file, const std::filesystem::path& folder, const Units& units,
                          std::uint64_t seed, const comm::Communicator& communicator, const Atoms* atoms);

}  // namespace quadrel::md

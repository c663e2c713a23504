#pragma once

#include <filesystem>

#include "html/page.hpp"

namespace quadrel::md {

/// Shows the free energy that the summary of a run or a set has, if any: the sum along the couplings or the profile,
/// the overlap of the states, and the convergence. Throws InputError if a file is damaged.
void add_free_energy_section(Page& page, const std::filesystem::path& folder);

}  // namespace quadrel::md

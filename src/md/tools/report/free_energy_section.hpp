#pragma once

#include <filesystem>

#include "html/page.hpp"
#include "md/tools/report/set_report.hpp"

namespace quadrel::md {

/// Shows the free energy that the summary of a run or a set has, if any: the sum along the couplings or the profile,
/// the overlap of the states, and the convergence. `varied` tells the states of a set apart.
/// Throws InputError if a file is damaged.
void add_free_energy_section(Page& page, const std::filesystem::path& folder, const SetRecord::Varied& varied = {});

}  // namespace quadrel::md

#pragma once

#include "html/page.hpp"
#include "md/tools/report/run_record.hpp"

namespace quadrel::md {

/// Plots of what `[analysis]` has gathered: g(r), S(k), displacements, profiles and the viscosity.
void add_analysis_section(Page& page, const RunRecord& record);

}  // namespace quadrel::md

#pragma once

#include "html/page.hpp"
#include "md/tools/report/columns.hpp"
#include "md/tools/report/run_record.hpp"

namespace quadrel::md {

/// Plots over time, means and the drift of the energy, from a thermo.csv that has rows.
void add_thermo_sections(Page& page, const RunRecord& record, const Columns& thermo);

}  // namespace quadrel::md

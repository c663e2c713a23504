#pragma once

#include "html/page.hpp"
#include "md/tools/report/time_series.hpp"

namespace quadrel::md {

/// Plots over time, means and the drift of the energy, for a run whose thermo.csv has rows.
void add_thermo_sections(Page& page, const RunRecord& record, const RunSeries& series);

}  // namespace quadrel::md

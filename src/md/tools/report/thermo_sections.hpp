#pragma once

#include "html/page.hpp"
#include "md/tools/report/time_series.hpp"

namespace quadrel::md {

struct Quantity {
    std::string title;  ///< with its unit
    const TimeSeries& series;
};

/// With the digits that the error leaves meaningful.
std::string with_error(const Estimate& estimate);

/// Those that a report shows. The run must have a row.
std::vector<Quantity> quantities_of(const RunRecord& record, const RunSeries& series);

/// Plots over time, means and the drift of the energy, for a run whose thermo.csv has rows.
void add_thermo_sections(Page& page, const RunRecord& record, const RunSeries& series);

}  // namespace quadrel::md

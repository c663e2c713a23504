#pragma once

#include "html/page.hpp"
#include "md/tools/report/run_record.hpp"

namespace quadrel::md {

/// A picture of the last frame, or why there is none.
void add_frame_section(Page& page, const RunRecord& record);

}  // namespace quadrel::md

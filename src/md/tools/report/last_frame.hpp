#pragma once

#include <optional>
#include <string>

#include "md/io/common/structure.hpp"
#include "md/tools/report/run_record.hpp"

namespace quadrel::md {

struct LastFrame {
    Structure atoms;  ///< with positions and species
    std::string file;
};

/// From the state that the run ended in, or else its trajectory, or else its checkpoint. Throws InputError.
std::optional<LastFrame> find_last_frame(const RunRecord& record);

}  // namespace quadrel::md

#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// Reads every [[bias]] into `spec`, whose system, state and stages are complete but for them. Of several windows it
/// takes the one of this replica.
void read_biases(const Setting& run_file, std::size_t replica, RunSpec& spec);

}  // namespace quadrel::md

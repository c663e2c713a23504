#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// Enters the run file's [analysis] table into a spec that has its system and its stages.
void read_analysis(const Setting& table, RunSpec& spec);

}  // namespace quadrel::md

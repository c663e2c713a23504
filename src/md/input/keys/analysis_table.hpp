#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/input/selection/hydrogens.hpp"

namespace quadrel::md {

/// Makes the selections of [analysis], while there is still a structure to make them in.
void select_for_analysis(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure,
                         AnalysisRequest& analysis);

/// Enters the run file's [analysis] table into a spec that has its system and its stages.
void read_analysis(const Setting& table, RunSpec& spec);

}  // namespace quadrel::md

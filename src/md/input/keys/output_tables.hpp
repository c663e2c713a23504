#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Reads [output] and each stage's `output` into `spec`, which has its stages. Selections are made in `structure`.
void read_output_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure, RunSpec& spec);

/// Completes the requests for unwrapped frames, once `spec` has its system and its positions.
void prepare_unwrapped_frames(RunSpec& spec);

/// Whether those tables, or [analysis], have a selection.
bool output_selects_atoms(const Setting& run_file);

}  // namespace quadrel::md

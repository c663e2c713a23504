#pragma once

#include "md/input/run_spec.hpp"
#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// Writes a stage for each `minimize` and `run` of a LAMMPS input. A solvated biomolecule gets the
/// `BiomoleculeProtocol`, and any other input a minimisation and a stage under a thermostat. `spec` is what the draft
/// so far comes to.
void draft_stages(const DraftInput& input, const RunSpec& spec, DraftText& text);

}  // namespace quadrel::md

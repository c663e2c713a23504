#pragma once

#include "md/input/run_spec.hpp"
#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// Writes a stage for each `minimize` and `run` of a LAMMPS input. A solvated biomolecule gets the
/// `BiomoleculeProtocol`, and any other input a minimisation and a stage under a thermostat. `spec` is what the draft
/// so far comes to.
void draft_stages(const DraftInput& input, const RunSpec& spec, DraftText& text);

// The steps between rows of thermo.csv and between frames: those that a LAMMPS input asks for, or else the usual ones.
inline std::int64_t thermo_interval(const LammpsOutput& output) {
    return output.thermo_every.value_or(100);
}
inline std::int64_t frame_interval(const LammpsOutput& output) {
    return output.dump_every.value_or(1000);
}

}  // namespace quadrel::md

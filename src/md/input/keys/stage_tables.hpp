#pragma once

#include <cstdint>
#include <vector>

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The run file's [[stage]] tables.
std::vector<Stage> read_stages(const Setting& run_file);

/// Finds the atoms of each thermostat that has `atoms`.
void select_for_thermostats(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure, RunSpec& spec);

/// Gives the barostat and the drift removal of the system's file to each stage that does not say otherwise.
void inherit_stage_settings(const Setting& run_file, Structure& structure, std::vector<Stage>& stages);

}  // namespace quadrel::md

#pragma once

#include <span>

#include "md/input/run_spec.hpp"
#include "md/io/common/velocity_command.hpp"

namespace quadrel::md {

/// Changes the velocities of a spec that has its system and its state. If the run file has drawn them, that
/// `overrides` the commands, and a note names those that would have set atoms on a course.
void follow_velocity_commands(std::span<const VelocityCommand> commands, bool overrides, RunSpec& spec);

}  // namespace quadrel::md

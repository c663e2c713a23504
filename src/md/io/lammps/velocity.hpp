#pragma once

#include <optional>

#include "md/io/common/velocity_command.hpp"
#include "md/io/lammps/building/groups.hpp"
#include "md/io/lammps/running/computes.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// What the components of `velocity set` are measured against.
struct VelocityFrame {
    LammpsUnits units;
    std::optional<Vec3> lattice_spacing;  ///< none if it is not known
    int dimensions;
    bool has_general_box;  ///< then LAMMPS's axes are not the data file's
};

/// Reads the `velocity` command at which the script stands. One that cannot be carried out has a `fault`.
VelocityCommand read_velocity_command(LammpsScript& script, const LammpsGroups& groups, const LammpsComputes& computes,
                                      const VelocityFrame& frame);

}  // namespace quadrel::md

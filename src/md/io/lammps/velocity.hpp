#pragma once

#include <optional>

#include "md/io/common/velocity_command.hpp"
#include "md/io/lammps/building/groups.hpp"
#include "md/io/lammps/running/computes.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// What the components of `velocity set` and `velocity ramp` are measured against.
struct VelocityFrame {
    LammpsUnits units;
    std::optional<Vec3> lattice_spacing;  ///< none if it is not known
    int dimensions;
    bool has_general_box;             ///< then LAMMPS's axes are not the data file's
    std::span<const Vec3> positions;  ///< in the box and in LAMMPS's units; empty once the atoms have moved
};

/// Reads the `velocity` command at which the script stands. One that cannot be carried out has a `fault`.
VelocityCommand read_velocity_command(LammpsScript& script, const LammpsGroups& groups, const LammpsComputes& computes,
                                      const VelocityFrame& frame);

}  // namespace quadrel::md

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "md/io/lammps/protocol.hpp"
#include "md/io/lammps/running/computes.hpp"
#include "md/io/lammps/script.hpp"

namespace quadrel::md {

/// A fix that only integrates, holds a temperature or a pressure, takes out drift, or writes output.
struct LammpsFix {
    std::string style;  ///< without an accelerator's suffix
    std::string group;
    Place place;

    bool integrates = false;
    bool spins_discs = false;  ///< or else spheres, if its style ends in /sphere
    std::optional<LammpsThermostat> thermostat;
    std::string target_variable;  ///< such as "v_T", if the thermostat follows one

    /// What the thermostat goes by. None if fix_modify has given it a compute that Quadrel has no counterpart of.
    std::optional<LammpsTemperature> measured;
    std::string compute;  ///< the id of that compute

    std::optional<LammpsBarostat> barostat;
    std::int64_t remove_drift_every = 0;
    std::string shifted_group;  ///< of fix recenter
    std::string doubt;          ///< as in protocol.hpp
};

/// Reads the `fix` at which the script stands. It refuses any other than these by name.
LammpsFix read_lammps_fix(LammpsScript& script);

}  // namespace quadrel::md

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/place.hpp"
#include "md/io/lammps/styles.hpp"
#include "md/model/dynamics.hpp"

// How a LAMMPS input runs its system. A run file decides that for itself, so only `quadrel init` follows this.
//
// Numbers are in LAMMPS's units, and one that is left empty depends on a variable that Quadrel cannot evaluate. A
// `doubt` says how LAMMPS does something that a stage cannot; it is empty if nothing is lost, and has no user's text.

namespace quadrel::md {

struct LammpsThermostat {
    std::string style;  ///< of its fix
    bool is_langevin = false;
    std::optional<double> first_temperature;
    std::optional<double> temperature;  ///< at the end of the run
    std::optional<double> time;         ///< in which the temperature or the velocities relax
    bool time_is_in_steps = false;
    std::optional<double> drag;  ///< of fix brownian: a mass per time, which gives the `time` once the masses are known
    Axes axes = all_axes;        ///< of its compute temp/partial

    /// Those of the fixes, by names that a selection takes. Empty if they have all the atoms that move.
    std::vector<std::string> groups;
    std::string doubt;

    /// What it does that no stage can. That is no fault of the system, which a run file may give stages of its own.
    std::optional<Stated<std::string>> unsupported;
};

struct LammpsBarostat {
    std::string style;
    std::optional<double> first_pressure;
    std::optional<double> pressure;  ///< at the end of the run
    Coupling coupling = Coupling::isotropic;
    Axes axes = all_axes;
    std::string doubt;
};

struct LammpsTimeStep {
    std::optional<double> value;
    bool is_stated = false;  ///< if not, it is LAMMPS's default for the units
    std::string doubt;
};

/// What `thermo` and the first `dump` ask for.
struct LammpsOutput {
    std::optional<std::int64_t> thermo_every;
    std::optional<std::int64_t> dump_every;
    std::string dump_style;

    bool operator==(const LammpsOutput&) const = default;
};

/// A `run` or a `minimize`, with the fixes that are in force.
struct LammpsStage {
    bool minimizes = false;
    std::optional<double> force_tolerance;
    std::optional<std::int64_t> steps;  ///< or the most iterations

    LammpsTimeStep time_step;
    std::optional<LammpsThermostat> thermostat;
    std::optional<LammpsBarostat> barostat;
    std::int64_t remove_drift_every = 0;
    LammpsOutput output;
    std::vector<std::string> doubts;
};

struct LammpsProtocol {
    LammpsUnits units{};
    std::vector<LammpsStage> stages;  ///< if the input never runs, the last may be one that it only sets up
    LammpsTimeStep last_time_step;
    LammpsOutput output;  ///< in the last run, or else at the end of the input
};

}  // namespace quadrel::md

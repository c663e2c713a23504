#pragma once

#include <string_view>

#include "base/place.hpp"
#include "md/model/units.hpp"

// The units and atom styles that LAMMPS data and input files share.

namespace quadrel::md {

/// What one LAMMPS unit is in the run's units.
struct LammpsUnits {
    std::string_view name;
    double length;
    double velocity;
    double energy;
    double coulomb;  ///< LAMMPS's own constant, in the run's units
    double pressure;
    double default_time_step;  ///< in LAMMPS's unit of time
    double usual_kt;           ///< a scale for energies: 1 under lj, and else kT at 300 K
    double mass = 1;
    double charge = 1;
    double temperature = 1;

    [[nodiscard]] double time() const { return length / velocity; }
    [[nodiscard]] double force() const { return energy / length; }
};

/// "md" or "reduced": those that suit LAMMPS's units of this name. Under si and cgs, either will do. Spheres are then
/// taken for grains or colloids, and keep their numbers as written, while atoms are converted.
const Units& run_units_for(std::string_view lammps_units, bool has_spheres = false);

/// Throws InputError if the units are unsupported, or do not go with the run's.
LammpsUnits find_lammps_units(std::string_view name, const Units& run_units, const Place& place);

/// "lj/cut" for "lj/cut/gpu".
std::string_view without_accelerator(std::string_view style);

/// Throws InputError unless the word is one of LAMMPS's ways to say yes or no.
bool parse_lammps_flag(std::string_view word, const Place& place);

/// The styles bond and angle have the columns of molecular.
enum class AtomStyle { atomic, charge, sphere, molecular, full };

/// Whether LAMMPS has an atom style of this name, supported here or not.
bool names_atom_style(std::string_view name);

/// Refuses any other by name.
AtomStyle find_atom_style(std::string_view name, const Place& place);

}  // namespace quadrel::md

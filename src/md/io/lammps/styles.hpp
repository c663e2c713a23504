#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/place.hpp"
#include "md/io/common/stated_forces.hpp"
#include "md/model/units.hpp"

// The units, atom styles and pair styles that LAMMPS data and input files share.

namespace quadrel::md {

/// What one LAMMPS unit is in the run's units. Masses and charges need no conversion.
struct LammpsUnits {
    std::string_view name;
    double length;
    double velocity;
    double energy;
    double coulomb;  ///< LAMMPS's own constant, in the run's units
    double pressure;
    double default_time_step;  ///< in LAMMPS's unit of time

    [[nodiscard]] double time() const { return length / velocity; }
};

/// "md" or "reduced": those that go with LAMMPS's units of this name.
const Units& run_units_for(std::string_view lammps_units);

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

struct PairStyle {
    std::string_view name;
    bool lennard_jones;
    CoulombMethod coulomb;
    bool is_charmm = false;  ///< with a switch, and a second epsilon and sigma for the ends of dihedrals
    bool is_hybrid = false;  ///< the only part of a hybrid style, so its name comes before its coefficients
};

/// Drops an accelerator's suffix, and refuses any other style by name.
PairStyle find_pair_style(std::string_view name, const Place& place);

/// From the numbers after the style's name in `pair_style`.
void set_pair_cutoffs(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                      const Place& place, StatedForces& forces);

/// From `[epsilon sigma] [cutoff [Coulomb cutoff]]` as far as the style has them, or for CHARMM from
/// `epsilon sigma [epsilon_14 sigma_14]`.
StatedPair parse_pair_numbers(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                              const Place& place);

}  // namespace quadrel::md

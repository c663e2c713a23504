// LAMMPS's pair styles, as data files and inputs name them, and the numbers that go with them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "md/io/lammps/pairs/formulas.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

struct PairStyle {
    /// What it has beside any Coulomb force.
    enum class Kind { nothing, lennard_jones, formula, table, eam, grains };

    std::string_view name;
    Kind kind;
    CoulombMethod coulomb = CoulombMethod::none;
    bool is_charmm = false;  ///< with a switch, and a second epsilon and sigma for the ends of dihedrals

    /// For Lennard-Jones too, which becomes a formula in an overlay. Null for the other kinds.
    [[nodiscard]] const PairFormula* formula() const;

    /// Whether the engine has it built in, so that a data file alone can state it.
    [[nodiscard]] bool is_built_in() const {
        return kind == Kind::lennard_jones || (coulomb != CoulombMethod::none && kind == Kind::nothing);
    }
};

/// Drops an accelerator's suffix, and refuses any other style by name.
PairStyle find_pair_style(std::string_view name, const Place& place);

/// From the cutoffs after the style's name and settings in `pair_style`.
void set_pair_cutoffs(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                      const Place& place, StatedForces& forces);

/// What `pair_coeff` gives a pair of types.
struct PairNumbers {
    StatedPair pair;                     ///< the cutoffs, and under a Lennard-Jones style its parameters
    std::vector<double> coefficients{};  ///< of the style's formula, as written
};

/// From `coefficients [cutoff [Coulomb cutoff]]` as far as the style has them, or for CHARMM from
/// `epsilon sigma [epsilon_14 sigma_14]`.
PairNumbers parse_pair_numbers(std::span<const std::string_view> words, const PairStyle& style,
                               const LammpsUnits& units, const Place& place);

/// From `Kn Kt gamma_n gamma_t xmu dampflag [limit_damping]`, as the granular styles of pairs and walls have them.
/// `model` is "hooke", "hooke/history" or "hertz/history".
ContactLaw parse_contact_law(std::string_view model, std::span<const std::string_view> words, const LammpsUnits& units,
                             const Units& run_units, const Place& place);

}  // namespace quadrel::md

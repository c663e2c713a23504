#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/place.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// How a pair of unlike types gets parameters that nobody stated.
enum class Mixing {
    lorentz_berthelot,  ///< the arithmetic mean of lengths and the geometric mean of energies
    geometric,
    sixth_power,  ///< Waldman and Hagler's rule
};

using Cutoff = std::optional<Stated<double>>;

struct StatedPair {
    double sigma = 0;
    double epsilon = 0;
    Cutoff cutoff;  ///< none: the common one
    Cutoff coulomb_cutoff;
    double attraction = 1;  ///< as in LennardJones
    double sigma_14 = 0;    ///< between the ends of a dihedral, under LAMMPS's CHARMM styles
    double epsilon_14 = 0;
};

/// A pair's energy as a formula or a table, before it is made a spline.
struct StatedCurve {
    Place place;
    std::string kind;  ///< for messages
    std::function<double(double)> energy;
    double energy_scale = 1;
    double first = 0;  ///< the distances that a table covers
    double last = no_cutoff;
    std::size_t rows = 0;
    std::optional<Stated<double>> from{};
    Cutoff cutoff{};             ///< if it ends before its pair's cutoff
    bool takes_shift = true;     ///< whether `StatedForces::shift` applies to it
    bool is_in_run_file = true;  ///< or else in the system's file, where nothing can set `from`
};

/// Two indices of species, the lower first.
using TypePair = std::pair<std::uint32_t, std::uint32_t>;

inline TypePair type_pair(std::uint32_t a, std::uint32_t b) {
    return {std::min(a, b), std::max(a, b)};
}

/// What the input says about forces, before gaps are filled by mixing and the whole is checked. A reader enters what
/// its file says, and the run file then overrides that.
struct StatedForces {
    std::map<TypePair, StatedPair> pairs;

    /// The sum of a pair's curves takes the place of its Lennard-Jones force. Its cutoff is in `pairs`.
    std::map<TypePair, std::vector<StatedCurve>> curves;
    Mixing mixing = Mixing::lorentz_berthelot;
    Cutoff cutoff;
    std::optional<Stated<double>> switch_distance;
    SwitchShape switch_shape = SwitchShape::quintic;
    Stated<bool> shift;
    Stated<bool> tail_correction;
    TailKind tail_kind = TailKind::textbook;

    std::optional<Stated<CoulombMethod>> coulomb;
    Cutoff coulomb_cutoff;                     ///< none: `cutoff`
    std::optional<double> coulomb_constant;    ///< none: that of the units
    std::optional<Stated<double>> dielectric;  ///< of a reaction field
    std::optional<Stated<double>> tolerance;   ///< of PME
    double permittivity = 1;                   ///< these two are as in Coulomb
    bool reacts_to_all = false;

    /// What the file has for a reaction field although it asks for another method. It serves if the run file asks for
    /// one.
    std::optional<Stated<double>> idle_dielectric;
};

/// The rule's mean of two lengths.
double mix_lengths(Mixing rule, double a, double b);

/// An unlike pair from two like ones, by the rule of `forces`.
StatedPair mix(const StatedForces& forces, const StatedPair& a, const StatedPair& b);

}  // namespace quadrel::md

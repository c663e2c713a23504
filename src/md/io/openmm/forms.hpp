#pragma once

#include <optional>

#include "base/vec3.hpp"
#include "md/io/common/pair_coefficients.hpp"
#include "md/io/openmm/expression.hpp"

namespace quadrel::md {

// A custom energy is known by its values, not by its spelling: a form is fitted at a few points, and must then hold
// at many others. These return nothing if it does not.

std::optional<PairCoefficients> as_lennard_jones(const CustomEnergy& energy);
bool has_form(const CustomEnergy& energy, const PairCoefficients& pair);

/// U = that of `core`, plus coulomb / r.
struct ChargedPair {
    PairCoefficients core;
    double coulomb = 0;
};

std::optional<ChargedPair> as_charged_pair(const CustomEnergy& energy);

/// U = stiffness / 2 (x - centre)^2. The stiffness may be zero.
struct Well {
    double stiffness = 0;
    double centre = 0;
};

/// Of a length or of the angle between two bonds. The energy must be smooth.
std::optional<Well> as_harmonic(const CustomEnergy& energy);

/// With the difference of angles taken the short way round, or taken plainly.
std::optional<Well> as_harmonic_torsion(const CustomEnergy& energy);

/// A flat bottom with harmonic walls, as an InternalRestraint has it.
struct FlatBottom {
    double stiffness = 0;
    double lower = 0;
    double upper = 0;
};

/// Of a length, or of an angle between two bonds, which goes up to `largest`. There is one for each wall, since the two
/// may differ in stiffness, and either may be missing.
std::optional<std::vector<FlatBottom>> as_walls(const CustomEnergy& energy, double largest);

std::optional<FlatBottom> as_flat_bottom_torsion(const CustomEnergy& energy);

/// Of a position: one restraint along some axes, perhaps with a flat bottom, or else one for each axis if their
/// stiffnesses differ. Their atoms and their imaging are not set.
std::optional<std::vector<Restraint>> as_restraints(const CustomEnergy& energy);

}  // namespace quadrel::md

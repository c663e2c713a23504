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

/// U = stiffness / 2 (x - centre)^2. The stiffness may be zero.
template <class Point>
struct Well {
    double stiffness = 0;
    Point centre{};
};

/// Of a length or of the angle between two bonds.
std::optional<Well<double>> as_harmonic(const CustomEnergy& energy);

/// With the difference of angles taken the short way round, or taken plainly.
std::optional<Well<double>> as_harmonic_torsion(const CustomEnergy& energy);

/// Of a position, and the same along every axis.
std::optional<Well<Vec3>> as_restraint(const CustomEnergy& energy);

}  // namespace quadrel::md

#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "md/io/common/stated_forces.hpp"

namespace quadrel::md {

/// A LAMMPS pair style whose energy is a formula in the distance. All its numbers are in LAMMPS's units.
struct PairFormula {
    /// How two like pairs give an unlike one.
    enum class Mix {
        never,
        strength,       ///< its one coefficient, by the geometric mean
        lennard_jones,  ///< epsilon and sigma by the input's rule, and a third by the arithmetic mean
    };

    std::string_view name;
    std::string_view coefficients;  ///< of pair_coeff, with spaces between
    std::string_view settings;      ///< of pair_style, before the cutoff
    Mix mixing;

    /// `numbers` are the coefficients and then the settings.
    double (*energy)(std::span<const double> numbers, double r, double cutoff);
};

/// Null if there is none of that name.
const PairFormula* find_pair_formula(std::string_view name);

/// The coefficients of an unlike pair, for a formula that mixes.
std::vector<double> mix_coefficients(const PairFormula& formula, const StatedForces& rules, std::span<const double> a,
                                     std::span<const double> b);

}  // namespace quadrel::md

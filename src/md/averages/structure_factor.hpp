#pragma once

#include "md/averages/average.hpp"

namespace quadrel::md {

/// The static structure factor S(k) = <|rho(k)|^2> / N, with rho(k) the sum over the atoms of exp(i k . r), as the mean
/// over some of the box's wave vectors in each shell of k. The partial ones are Ashcroft and Langreth's,
/// <Re rho_A(k) rho_B(-k)> / sqrt(N_A N_B). `system` needs a periodic axis.
std::unique_ptr<Average> make_structure_factor(const System& system, const StructureFactorRequest& request);

}  // namespace quadrel::md

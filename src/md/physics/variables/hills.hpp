// The growth of the bias of metadynamics, on the host. biases.kernel.h says how the grid is read.
#pragma once

#include <array>
#include <vector>

#include "md/model/variables.hpp"
#include "md/physics/variables/variables.kernel.h"

namespace quadrel::md {

/// The values of the one or two variables at which a hill is to stand. With one, both are the same.
using HillPlace = std::array<double, 2>;

/// `variables` must have metadynamics.
std::array<kernels::HillAxis, 2> hill_axes(const Variables& variables);

/// The array of the hills before the first: the offset and the coefficients, all zero.
std::vector<double> no_hills(const Variables& variables);

/// Adds a hill at each place in turn, and renews the offset.
///
/// With the bias factor g, a hill's height falls with the bias V that is there already, as exp(-V / (g - 1) kT). The
/// offset c makes exp((V - c) / kT) the weight that takes the bias out of a sample again, however far V has grown
/// (Tiwary and Parrinello, J. Phys. Chem. B 119, 736).
void add_hills(const Variables& variables, const std::vector<HillPlace>& places, std::vector<double>& hills);

}  // namespace quadrel::md

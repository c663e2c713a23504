#pragma once

#include <vector>

namespace quadrel::md {

/// Cardinal B-splines: a charge's share at each of its points, as a polynomial in its offset from the first.
/// The coefficient of a power at a point is at `power * kernels::MOST_ORDER + point`.
std::vector<double> spline_table(int order);

/// For each wave along an axis, the factor on its power that undoes the splines' blur. It is zero for the shortest
/// wave, which has no direction, and which splines of odd order wipe out.
std::vector<double> spline_moduli(int order, int points);

}  // namespace quadrel::md

// The tables of PME's B-splines, which the host makes once for each mesh.
#pragma once

#include <vector>

namespace quadrel::md {

/// Cardinal B-splines: the share of a charge that each of its `order` grid points gets along one axis, as a polynomial
/// in `GridPoint::offset`. The coefficient of a power at a point has the index `power * kernels::MOST_ORDER + point`.
std::vector<double> spline_table(int order);

/// The B-spline moduli, |b(m)|^2 in Essmann et al.: for each wave along an axis, the factor on its squared amplitude
/// that undoes the splines' blur. The factor is zero for the shortest (Nyquist) wave, which has no direction, and which
/// splines of odd order wipe out.
std::vector<double> spline_moduli(int order, int points);

}  // namespace quadrel::md

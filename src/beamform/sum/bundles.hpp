#pragma once

#include <vector>

#include "beamform/sum/point_order.hpp"

namespace quadrel::ultrasound {

/// The points of the grid in bundles of POINTS_IN_BUNDLE, whose echoes lie within one sample of each other in every
/// channel. The bundles are in compact order. There are none if the grid is too coarse.
std::vector<PlacedPoint> in_bundles(const Scan& scan);

}  // namespace quadrel::ultrasound

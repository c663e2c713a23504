#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

struct PlacedPoint {
    Point point;
    std::uint32_t place;     ///< its index in an image
    bool is_filler = false;  ///< it repeats another, to fill up a bundle or a group
};

/// So that each aligned run of 4, 8, 16 and so on of them is compact.
void put_in_compact_order(std::span<PlacedPoint> points);

std::vector<PlacedPoint> in_compact_order(const Grid& grid);

}  // namespace quadrel::ultrasound

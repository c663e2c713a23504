#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/cores.hpp"
#include "md/model/external_forces.hpp"

namespace quadrel::md {

/// A cell with edges along the axes. Spheres stay inside it along its open axes too.
struct Container {
    Box box;
    int dimensions = 3;
    std::vector<Wall> walls;
};

struct Packing {
    std::vector<Vec3> positions;  ///< empty if the spheres jammed before they had their full size
    double fraction_reached = 0;
};

/// A packing fraction well below jamming, which is quick to reach.
inline double loose_fraction(int dimensions) {
    return dimensions == 2 ? 0.7 : 0.54;
}

/// Places spheres at random, and grows them to their diameters while pushing overlaps apart.
Packing pack_spheres(const Container& container, std::span<const double> diameters, std::uint64_t seed);

}  // namespace quadrel::md

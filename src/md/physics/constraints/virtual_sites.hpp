// The host's side of virtual_site.kernel.h.
#pragma once

#include <vector>

#include "md/model/topology.hpp"
#include "md/physics/constraints/virtual_site.kernel.h"

namespace quadrel::md {

inline kernels::SitePlace place_of(const VirtualSite& site) {
    return {site.local, site.across};
}

inline kernels::ParentWeights weights_of(const VirtualSite& site, std::size_t parent) {
    const VirtualSite::Weights& weights = site.weights[parent];
    return {weights.origin, weights.b, weights.c};
}

/// The vector from a site's first parent to the nearest image of another. `positions` are by id.
inline Vec3 arm_of(const VirtualSite& site, std::size_t parent, const Images& images,
                   const std::vector<Vec3>& positions) {
    return images.nearest(positions[site.parents()[parent]] - positions[site.parents().front()]);
}

inline kernels::SiteFrame frame_of(const VirtualSite& site, const Images& images, const std::vector<Vec3>& positions) {
    kernels::SiteFrame frame{};
    for (std::size_t parent = 1; parent < site.weights.size(); ++parent)
        kernels::add_parent(&frame, weights_of(site, parent), arm_of(site, parent, images, positions));
    return frame;
}

}  // namespace quadrel::md

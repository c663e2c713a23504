// Converts the model's grains to the form that kernels take.
#pragma once

#include <vector>

#include "md/model/grains.hpp"
#include "md/physics/grains/contact.kernel.h"

namespace quadrel::md {

inline kernels::ContactParams params_of(const ContactLaw& law) {
    return {law.stiffness,           law.tangential_stiffness, law.damping, law.tangential_damping, law.friction,
            law.is_hertzian ? 1 : 0, law.never_pulls ? 1 : 0};
}

inline std::vector<kernels::GranularPlane> planes_of(const Grains& grains) {
    std::vector<kernels::GranularPlane> planes;
    planes.reserve(grains.walls.size());
    for (const GranularWall& wall : grains.walls)
        planes.push_back({wall.normal, wall.offset, wall.velocity, params_of(wall.law)});
    return planes;
}

}  // namespace quadrel::md

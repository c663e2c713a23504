#pragma once

#include <array>
#include <cstddef>

#include "base/vec3.hpp"

namespace quadrel::kernels {

/// One Vec3 for each item of a batch, as a structure of arrays, so that the compiler can give each item a SIMD lane.
template <std::size_t size>
class Vec3Batch {
public:
    [[nodiscard, gnu::always_inline]] Vec3 at(std::size_t item) const { return {x_[item], y_[item], z_[item]}; }

    [[gnu::always_inline]] void set(std::size_t item, Vec3 vector) {
        x_[item] = vector.x;
        y_[item] = vector.y;
        z_[item] = vector.z;
    }

private:
    std::array<double, size> x_{}, y_{}, z_{};
};

}  // namespace quadrel::kernels

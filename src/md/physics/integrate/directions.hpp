#pragma once

#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// Some directions in space: none, a line, a plane, or all.
class Directions {
public:
    /// Those that are perpendicular to each of `vectors`, which may be zero or depend on each other.
    static Directions across(const std::vector<Vec3>& vectors);

    [[nodiscard]] bool empty() const { return left_out_.size() == 3; }

    /// The projection of `vector` onto them.
    [[nodiscard]] Vec3 part_of(Vec3 vector) const;

private:
    std::vector<Vec3> left_out_;  ///< orthonormal
};

}  // namespace quadrel::md

#pragma once

#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// A linear subspace of the directions in space: none, a line, a plane, or all. momentum.hpp uses it to say which
/// components of the total momentum a system conserves.
class Directions {
public:
    /// The directions that are perpendicular to all of `vectors`, which may be zero or linearly dependent.
    static Directions across(const std::vector<Vec3>& vectors);

    [[nodiscard]] bool empty() const { return left_out_.size() == 3; }

    /// The projection of `vector` onto this subspace.
    [[nodiscard]] Vec3 part_of(Vec3 vector) const;

private:
    std::vector<Vec3> left_out_;  ///< an orthonormal basis of the directions outside this subspace
};

}  // namespace quadrel::md

// Which parts of the total momentum a system keeps. Forces between atoms never change it.
#pragma once

#include <vector>

#include "md/model/system.hpp"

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

/// Where nothing holds the centre of mass back, so that a motion of the whole is no heat: along every wall, since
/// walls are smooth. Restraints and frozen atoms leave none.
Directions free_directions(const System& system);

/// Those of the free directions in which no field drives the centre of mass either.
Directions conserved_directions(const System& system);

}  // namespace quadrel::md

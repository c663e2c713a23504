#pragma once

#include "md/io/common/stated_forces.hpp"

namespace quadrel::md {

/// U = repulsion / r^12 - attraction / r^6, as tables of pairs of types give it.
struct PairCoefficients {
    double repulsion = 0;
    double attraction = 0;

    static PairCoefficients of(double sigma, double epsilon);

    /// Refuses, at `place`, a pair that has an r^-6 term and no core.
    [[nodiscard]] StatedPair stated(const Place& place) const;
};

}  // namespace quadrel::md

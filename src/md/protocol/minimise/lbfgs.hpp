#pragma once

#include <deque>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// A vector for each atom.
using AtomVectors = std::vector<Vec3>;

double dot(const AtomVectors& a, const AtomVectors& b);
double longest(const AtomVectors& field);

/// a + factor b.
AtomVectors add(AtomVectors a, double factor, const AtomVectors& b);

/// The inverse Hessian as limited-memory BFGS estimates it from the last few moves (Nocedal, Math. Comp. 35, 773
/// (1980)).
class InverseHessian {
public:
    /// With no history, a move is the forces times `initial_scale`.
    explicit InverseHessian(double initial_scale) : initial_scale_(initial_scale) {}

    /// `move` has changed the gradient by `change`.
    void learn(AtomVectors move, AtomVectors change);

    /// The move to where the forces would vanish.
    [[nodiscard]] AtomVectors times(AtomVectors forces) const;

    [[nodiscard]] bool has_history() const { return !history_.empty(); }

private:
    struct CorrectionPair {
        AtomVectors move;
        AtomVectors change;
        double curvature;  ///< their dot product
    };

    std::deque<CorrectionPair> history_;  ///< the newest first
    double initial_scale_;
};

}  // namespace quadrel::md

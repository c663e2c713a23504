#pragma once

#include <deque>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// A vector for each atom.
using AtomVectors = std::vector<Vec3>;

double dot(const AtomVectors& a, const AtomVectors& b);
/// The greatest length of any one atom's vector.
double longest(const AtomVectors& field);

/// a + factor b.
AtomVectors add(AtomVectors a, double factor, const AtomVectors& b);

/// The inverse Hessian as limited-memory BFGS estimates it from the last few moves (Nocedal, Math. Comp. 35, 773
/// (1980)).
class InverseHessian {
public:
    /// With no correction pairs yet, a move is the forces times `initial_scale`.
    explicit InverseHessian(double initial_scale) : initial_scale_(initial_scale) {}

    /// Adds a correction pair: `move` (s in the literature) has changed the gradient by `change` (y).
    void learn(AtomVectors move, AtomVectors change);

    /// The inverse Hessian times `forces`, by the two-loop recursion: the move to where the forces would vanish.
    [[nodiscard]] AtomVectors times(AtomVectors forces) const;

    [[nodiscard]] bool has_history() const { return !history_.empty(); }

private:
    struct CorrectionPair {
        AtomVectors move;
        AtomVectors change;
        double curvature;  ///< move . change, which is positive
    };

    std::deque<CorrectionPair> history_;  ///< the newest first
    double initial_scale_;
};

}  // namespace quadrel::md

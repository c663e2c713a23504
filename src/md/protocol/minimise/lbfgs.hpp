#pragma once

#include <deque>

#include "md/model/minimizer_space.hpp"

namespace quadrel::md {

/// The inverse Hessian as limited-memory BFGS estimates it from the last few moves (Nocedal, Math. Comp. 35, 773
/// (1980)).
class InverseHessian {
public:
    /// With no correction pairs yet, a move is the forces times `initial_scale`.
    InverseHessian(MinimizerSpace& space, double initial_scale) : space_(&space), initial_scale_(initial_scale) {}

    /// Adds a correction pair: `move` (s in the literature) has changed the gradient by `change` (y).
    void learn(AtomVectors move, AtomVectors change);

    /// The inverse Hessian times `forces`, by the two-loop recursion: the move to where the forces would vanish.
    [[nodiscard]] AtomVectors times(const AtomVectors& forces) const;

    [[nodiscard]] bool has_history() const { return !history_.empty(); }

private:
    struct CorrectionPair {
        AtomVectors move;
        AtomVectors change;
        double curvature;  ///< move . change, which is positive
    };

    MinimizerSpace* space_;
    std::deque<CorrectionPair> history_;  ///< the newest first
    double initial_scale_;
};

}  // namespace quadrel::md

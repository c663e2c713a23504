#pragma once

#include <deque>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

/// A vector for each atom.
using Field = std::vector<Vec3>;

double dot(const Field& a, const Field& b);
double longest(const Field& field);

/// a + factor b.
Field add(Field a, double factor, const Field& b);

/// The inverse Hessian as limited-memory BFGS estimates it from the last few moves (Nocedal, Math. Comp. 35, 773
/// (1980)).
class InverseHessian {
public:
    /// With no history, a move is the forces times `compliance`.
    explicit InverseHessian(double compliance) : compliance_(compliance) {}

    /// `move` has changed the gradient by `change`.
    void learn(Field move, Field change);

    /// The move to where the forces would vanish.
    [[nodiscard]] Field times(Field forces) const;

    [[nodiscard]] bool has_history() const { return !history_.empty(); }

private:
    struct Lesson {
        Field move;
        Field change;
        double curvature;  ///< their dot product
    };

    std::deque<Lesson> history_;  ///< the newest first
    double compliance_;
};

}  // namespace quadrel::md

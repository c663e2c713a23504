#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

struct Measurement;

/// A vector for each atom, by id, in the memory of the MinimizerSpace that made it. It never changes, so copies share
/// their storage. It must not outlive that space.
struct AtomVectors {
    std::shared_ptr<void> storage;
};

/// All that a minimiser does with whole arrays. An engine that offers one keeps the minimiser's state on its device,
/// and only single numbers travel to the host.
///
/// Constraints are applied as if all moving atoms had the same mass, so that projections are orthogonal.
class MinimizerSpace {
public:
    MinimizerSpace() = default;
    MinimizerSpace(const MinimizerSpace&) = delete;
    MinimizerSpace& operator=(const MinimizerSpace&) = delete;
    virtual ~MinimizerSpace() = default;

    virtual AtomVectors upload(std::vector<Vec3> vectors) = 0;
    virtual std::vector<Vec3> download(const AtomVectors& vectors) = 0;

    /// a_factor a + b_factor b.
    virtual AtomVectors combine(double a_factor, const AtomVectors& a, double b_factor, const AtomVectors& b) = 0;

    virtual double dot(const AtomVectors& a, const AtomVectors& b) = 0;

    /// The greatest length of any one atom's vector.
    virtual double longest(const AtomVectors& vectors) = 0;

    /// The part of `vectors` that the constraints allow at `positions`. It is zero for frozen atoms and virtual sites.
    virtual AtomVectors allowed_part(const AtomVectors& positions, const AtomVectors& vectors) = 0;

    /// The positions `move` away from `from`, and back on the constraints; none if those cannot be met.
    virtual std::optional<AtomVectors> moved(const AtomVectors& from, const AtomVectors& move) = 0;

    /// Puts the engine's atoms at rest at `positions`, and returns their forces, with their energies in `sums`. Throws
    /// RunError if a position or a force is not finite.
    virtual AtomVectors forces_at(const AtomVectors& positions, Measurement& sums) = 0;

    AtomVectors scaled(double factor, const AtomVectors& vectors) { return combine(factor, vectors, 0, vectors); }
};

}  // namespace quadrel::md

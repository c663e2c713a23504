#pragma once

#include <cstdint>
#include <vector>

#include "md/model/snapshot.hpp"
#include "md/physics/collision/excess.kernel.h"

namespace quadrel::md {

/// Event-driven flight, one collision after another, with every pair looked at.
class SerialCollisions {
public:
    /// Keeps a reference to `system`.
    explicit SerialCollisions(const System& system);

    /// The flight of one step, after its kick. `forces` are those at its start.
    void drift(State& state, const std::vector<Vec3>& forces, double dt);

    [[nodiscard]] std::int64_t count() const { return history_.count; }
    [[nodiscard]] const Mat3& impulse_virial() const { return history_.impulse_virial; }

    [[nodiscard]] CollisionHistory history() const;
    void restore(const CollisionHistory& history);

    /// For a state from outside, which the last step's collisions have nothing to do with.
    void forget_excess();

private:
    void repay_excess(State& state, const std::vector<Vec3>& forces);

    /// Flies for `most`, or for as long as nearest images stay nearest. Returns the time flown.
    double fly(State& state, double most);

    [[nodiscard]] Vec3 shift_towards(const kernels::Sphere& own, const kernels::Sphere& other) const;
    [[nodiscard]] kernels::Moment next_collision_of(const kernels::Sphere& own, double horizon) const;
    void collide(const kernels::Moment& moment);

    /// Turns `own` onto its next leg, and books that. `other` is the partner's account, and `other_leg` its leg, both
    /// from before the collision. Returns the whole impulse.
    Vec3 turn(const kernels::Sphere& own, const kernels::Obstacle& obstacle, const kernels::Moment& moment,
              const kernels::Excess& other, const kernels::Leg& other_leg);
    void add_to_virial(Vec3 arm, Vec3 impulse);

    const System& system_;
    Images images_;
    kernels::ExternalParams external_;
    std::vector<kernels::Sphere> spheres_;
    bool forces_vary_;
    kernels::StepTime step_{};
    std::vector<kernels::Excess> excesses_;
    CollisionHistory history_;  ///< with the ages at the start of the present flight, and without the excess
};

}  // namespace quadrel::md

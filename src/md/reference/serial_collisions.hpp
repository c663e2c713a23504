#pragma once

#include <cstdint>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/collision/excess.kernel.h"
#include "md/physics/collision/laws.hpp"

namespace quadrel::md {

/// The reference engine's hard-sphere collisions: event-driven flight, one collision after another in order of time,
/// with every pair tested. The formulas are those of physics/collision, which the device engine uses too;
/// docs/theory.md has the method.
class SerialCollisions {
public:
    /// Keeps a reference to `system`.
    explicit SerialCollisions(const System& system);

    /// Flies all atoms through one step, after the step's opening kick. `forces` are those at the start of the step.
    /// The cores swell by the factor `growth` in it.
    void drift(State& state, const std::vector<Vec3>& forces, const Dynamics& dynamics, double growth);

    /// Adds the totals of the collisions, and the energies of the spins and of the wells.
    void add_to(Measurement& measurement, const State& state) const;

    void save(Snapshot& snapshot) const;
    void restore(const Snapshot& snapshot);

    /// Clears the accounts of excess energy. Call this when the state is replaced, since the last step's collisions
    /// have nothing to do with the new one.
    void forget_excess();

private:
    void repay_excess(State& state, const std::vector<Vec3>& forces);

    /// Flies for the time `most`, or less if nearest images might not stay nearest for so long. Returns the time flown.
    double fly(State& state, double most);

    [[nodiscard]] Vec3 shift_towards(const kernels::Sphere& own, const kernels::Sphere& other) const;
    [[nodiscard]] kernels::Moment next_collision_of(const kernels::Sphere& own, double horizon) const;
    void collide(const kernels::Moment& moment);

    [[nodiscard]] std::vector<kernels::Sphere> spheres_of(const State& state) const;

    /// The terms on which `own` meets a partner that has the account `other` and is on `other_leg`.
    [[nodiscard]] kernels::Impact impact_on(const kernels::Sphere& own, const kernels::Moment& moment,
                                            const kernels::Excess& other, const kernels::Leg& other_leg) const;

    /// Puts the sphere `own` on its next leg, and books the collision in its account of excess energy. `other` is the
    /// partner's account from before the collision. Returns the whole impulse on `own`, with the part that is deferred
    /// to the end of the flight.
    Vec3 turn(const kernels::Sphere& own, const kernels::Rebound& rebound, const kernels::Excess& other);
    void add_to_virial(Vec3 arm, Vec3 impulse);

    const System& system_;
    Images images_;
    kernels::ExternalParams external_;
    std::vector<kernels::Sphere> spheres_;
    WellArrays wells_;
    kernels::Laws laws_{};
    bool defers_;
    std::vector<kernels::InternalState> states_;
    kernels::StepTime step_{};
    std::vector<kernels::Excess> excesses_;
    CollisionHistory history_;
    std::vector<double> ages_;  ///< the time from each atom's last collision to the start of the present flight
};

}  // namespace quadrel::md

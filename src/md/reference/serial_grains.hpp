#pragma once

#include <map>
#include <vector>

#include "md/model/snapshot.hpp"
#include "md/physics/grains/contact.hpp"
#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// The reference engine's soft grains: each contact once, with no lists, and spins that are always on the step.
///
/// The forces depend on the velocities at the half step, which are gone once a step is done. So they are held from one
/// step to the next, and are in the snapshot.
class SerialGrains {
public:
    /// `system` has grains, and must outlive this.
    explicit SerialGrains(const System& system) : system_(system), grains_(*system.grains), spins_(grains_.spins) {}

    /// Finds the forces and torques of this state, `elapsed` after the last one.
    void find_loads(const State& state, double elapsed);

    /// Turns the spins on under the present torques.
    void kick_spins(double time);

    /// Adds the present forces and their virial.
    void add_to(Evaluation& total) const;

    [[nodiscard]] double rotational_energy() const;

    void save(Snapshot& snapshot) const;
    void restore(const Snapshot& snapshot);

private:
    /// By a grain's id, and then by kernels::ContactHistory::partner.
    using Histories = std::vector<std::map<double, Vec3>>;

    const System& system_;
    const Grains& grains_;
    std::size_t capacity_ = grains_.contact_capacity();
    std::vector<Vec3> spins_;
    Histories histories_{system_.size()};
    std::vector<Vec3> forces_;
    std::vector<Vec3> twists_;
    Mat3 virial_{};
};

}  // namespace quadrel::md

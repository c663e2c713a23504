// The reference engine's steps, measurements and scaling of a constraint network. They do for a network what
// physics/constraints/group_motion.kernel.h does for a constraint group.
#pragma once

#include <vector>

#include "md/physics/constraints/constraint_networks.hpp"
#include "md/physics/constraints/group_motion.kernel.h"

namespace quadrel::md {

class NetworkMotion {
public:
    /// For the positions that `state` has now. All three must outlive this. Forces are by id.
    NetworkMotion(const ConstraintNetwork& network, const System& system, State& state)
        : network_(network), system_(system), state_(state), solver_(network, system, system.box, state.positions) {}

    /// The opening half kick and the drift. Throws BlowUp if they fail.
    void move(const kernels::IntegratorParams& integrator, const std::vector<Vec3>& forces);

    /// The closing half kick.
    void close_step(const kernels::IntegratorParams& integrator, const std::vector<Vec3>& forces);

    [[nodiscard]] kernels::ConstraintGroupSums measure(const std::vector<Vec3>& forces) const;

    /// Moves the centre of mass as the box is scaled by these factors.
    void scale(Vec3 factors);

private:
    [[nodiscard]] Vec3 mean_by_mass(const std::vector<Vec3>& vectors) const;

    const ConstraintNetwork& network_;
    const System& system_;
    State& state_;
    NetworkSolver solver_;
};

}  // namespace quadrel::md

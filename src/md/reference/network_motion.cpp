#include "md/reference/network_motion.hpp"

#include <numeric>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {

void NetworkMotion::move(const kernels::IntegratorParams& integrator, const std::vector<Vec3>& forces) {
    std::vector<Vec3> unconstrained;
    std::vector<Vec3> gains;
    for (const std::uint32_t id : network_.atoms) {
        const double inverse_mass = system_.inverse_mass(id);
        const kernels::IntegratorParams own = kernels::integrator_for(integrator, system_.thermostat_groups_of(id));
        const kernels::Move move = kernels::take_step(own, false, inverse_mass, state_.velocities[id], forces[id],
                                                      kernels::random_kick_for(own, state_.step, id, inverse_mass));
        unconstrained.push_back(move.displacement);
        gains.push_back(kernels::gain_in(integrator, 1 / integrator.dt, move));
    }
    solver_.project(gains);
    std::vector<Vec3> displacements = unconstrained;
    if (!solver_.shake(displacements))
        report_broken_constraints(state_.step, AtomNames(system_.labels),
                                  worst_link(network_, solver_.positions(), unconstrained));
    for (std::size_t k = 0; k < gains.size(); ++k) {
        const std::uint32_t id = network_.atoms[k];
        const kernels::Move move = kernels::joined_move(1 / integrator.dt, displacements[k], gains[k]);
        if (!kernels::is_sound(integrator, move)) report_blow_up(state_.step, id, integrator.longest_jump);
        state_.positions[id] += move.displacement;
        state_.velocities[id] = move.velocity;
    }
}

void NetworkMotion::close_step(const kernels::IntegratorParams& integrator, const std::vector<Vec3>& forces) {
    std::vector<Vec3> velocities;
    for (const std::uint32_t id : network_.atoms)
        velocities.push_back(
            kernels::velocity_on_step(integrator, true, state_.velocities[id], system_.inverse_mass(id) * forces[id]));
    solver_.project(velocities);
    set_members(network_, velocities, state_.velocities);
}

kernels::ConstraintGroupSums NetworkMotion::measure(const std::vector<Vec3>& forces) const {
    std::vector<Vec3> accelerations;
    for (const std::uint32_t id : network_.atoms) accelerations.push_back(system_.inverse_mass(id) * forces[id]);
    solver_.project(accelerations);
    const kernels::Motion centre{mean_by_mass(solver_.positions()),
                                 mean_by_mass(members_of(network_, state_.velocities)), mean_by_mass(accelerations)};
    kernels::ConstraintGroupSums sums{};
    for (std::size_t k = 0; k < accelerations.size(); ++k) {
        const std::uint32_t id = network_.atoms[k];
        kernels::add_member(&sums, system_.inverse_mass(id), forces[id],
                            {solver_.positions()[k], state_.velocities[id], accelerations[k]}, centre);
    }
    return sums;
}

void NetworkMotion::scale(Vec3 factors) {
    const Vec3 centre = mean_by_mass(solver_.positions());
    for (std::size_t k = 0; k < network_.atoms.size(); ++k) {
        const Vec3 arm = solver_.positions()[k] - centre;
        Vec3& position = state_.positions[network_.atoms[k]];
        for (std::size_t axis = 0; axis < 3; ++axis)
            position[axis] = factors[axis] * (position - arm)[axis] + arm[axis];
    }
}

Vec3 NetworkMotion::mean_by_mass(const std::vector<Vec3>& vectors) const {
    const std::vector<double> shares = mass_shares(network_, system_);
    return std::inner_product(shares.begin(), shares.end(), vectors.begin(), Vec3{});
}

}  // namespace quadrel::md

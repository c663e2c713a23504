// Restraints of every kind, ramps, and a force that the calling program computes.
#include <limits>

#include "md/engine/engine_fixture.hpp"
#include "md/model/callers_force.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

Sample bare_waters() {
    return waters(Box::orthorhombic({1.87, 1.9, 2.2}), {.coulomb = CoulombMethod::reaction_field, .cutoff = 0.8}, 3);
}

/// Some restraints of each kind lie within their flat bottoms, and some beyond either wall.
Sample restrained_waters() {
    Sample sample = bare_waters();
    Topology& topology = sample.system.topology;
    topology.restraint_sets = {{"places", 500}, {"shapes", 40}};
    for (std::uint32_t k = 0; k < 21; ++k) {
        const std::uint32_t id = 12 * k;
        const Vec3 place = sample.state.positions[id] + 0.01 * k * Vec3{0.6, -0.3, 0.7};
        topology.restraints.push_back({{id}, 1, place, Imaging::nearest, {}, 1 + k % 7, 0.03 * (k % 3), 0});
        const double upper = k % 2 == 0 ? 0.04 * k + 0.05 : std::numeric_limits<double>::infinity();
        topology.distance_restraints.push_back({{id, id + 3}, 3, 0.04 * k, upper, Imaging::nearest, 1});
        topology.angle_restraints.push_back({{id + 1, id, id + 3}, 1, 0.1 * k, 0.1 * k + 0.8, Imaging::nearest, 1});
        topology.dihedral_restraints.push_back({{id + 1, id, id + 3, id + 4}, 7, 0.3 * k - 3.5, 0.3 * k - 1.5});
    }
    return sample;
}

class Restraints : public EngineTest {};
ON_EVERY_ENGINE(Restraints);

TEST_P(Restraints, HaveTheReferencesForces) {
    expect_reference_forces(restrained_waters());
}

TEST_P(Restraints, AStiffnessFollowsItsRampAndThenStays) {
    const Sample sample = restrained_waters();
    const auto engine = engine_for(sample);
    Dynamics dynamics = verlet(0.001);
    dynamics.stiffnesses = {Ramp{800, 0}, Ramp{10, 50}};
    dynamics.ramp_steps = 20;
    engine->set_dynamics(dynamics);
    for (const auto& [steps, places, shapes] : {std::tuple{5, 600, 20}, {10, 200, 40}, {12, 0, 50}}) {
        engine->advance(steps);
        System now = sample.system;
        now.topology.restraint_sets = {{"places", 1.0 * places}, {"shapes", 1.0 * shapes}};
        expect_reference_forces(*engine, now);
    }
}

/// Springs that tie every atom to its place in `homes`. The function throws once after each time that `fails` is set.
CustomForce springs(const std::vector<Vec3>& homes, double stiffness, bool& fails) {
    const auto bind = [=, &fails](const std::string& /*device*/, std::size_t atoms) {
        const auto arrays = std::make_shared<std::vector<double>>(6 * atoms);
        double* positions = arrays->data();
        double* forces = positions + 3 * atoms;
        const auto compute = [=, &fails, kept = arrays](const Tensor& /*box*/) {
            if (std::exchange(fails, false)) throw std::domain_error("the caller's own");
            CustomForce::Result result;
            for (std::size_t k = 0; k < 3 * atoms; ++k) {
                const double offset = positions[k] - homes[k / 3][k % 3];
                forces[k] = -stiffness * offset;
                result.energy += stiffness / 2 * offset * offset;
            }
            return result;
        };
        return CustomForce::Binding{positions, forces, false, compute};
    };
    return {bind};
}

TEST_P(Restraints, TheCallersForceGivesThePathOfTheSameForceBuiltInAndSurvivesItsException) {
    Sample built_in = bare_waters();
    Sample custom = built_in;
    for (std::uint32_t id = 0; id < built_in.system.size(); ++id)
        built_in.system.topology.restraints.push_back({{id}, 300, built_in.state.positions[id]});
    bool fails = false;
    custom.system.add_plugin(std::make_shared<CallersForce>(springs(custom.state.positions, 300, fails)));

    const auto expected = engine_for(built_in);
    const auto engine = engine_for(custom);
    const Dynamics dynamics = langevin(0.001, 300, 5);
    expected->set_dynamics(dynamics);
    expected->advance(60);
    engine->set_dynamics(dynamics);
    engine->advance(25);
    fails = true;
    EXPECT_THROW(engine->advance(35), std::domain_error);
    engine->advance(60 - engine->step());

    const double limit = is_mixed() ? 1e-3 : 1e-8;
    EXPECT_LT(largest_difference(engine->state().positions, expected->state().positions), limit);
    EXPECT_NEAR(engine->measure().other_energies.at("custom") / expected->measure().bonded.restraint, 1, limit);
}

}  // namespace
}  // namespace quadrel::md::testing

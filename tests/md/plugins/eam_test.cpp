// The embedded-atom method, on made-up potentials whose functions are known in closed form.

#include <gmock/gmock.h>

#include "md/engine/engine_fixture.hpp"
#include "md/engine/forces/pair/pair_loop.hpp"
#include "md/plugins/eam/force.hpp"
#include "support/cuda_compiles.hpp"

namespace quadrel::md {

extern const CompiledEvaluator eam_density_evaluator;
extern const CompiledEvaluator eam_force_evaluator;

namespace testing {
namespace {

constexpr double metal_cutoff = 1.9;

/// Functions of Finnis and Sinclair's kind. `kind` makes those of each element, or pair of elements, differ.
double metal_embedding(double density, double kind) {
    return -(2 + kind) * std::sqrt(1 + density);
}

double metal_density(double r, double kind) {
    return (1 + 0.3 * kind) * std::pow(metal_cutoff - r, 4);
}

double metal_repulsion(double r, double kind) {
    return (3 + kind) * std::pow(metal_cutoff - r, 8);
}

EamPotential::Samples sampled(double step, const auto& function) {
    EamPotential::Samples samples;
    for (int index = 0; index <= 1000; ++index) samples.push_back(function(index * step));
    return samples;
}

/// An fcc crystal whose atoms take the types in turn.
Sample metal(int cells, std::vector<std::uint32_t> element_of_type, int elements) {
    Sample sample = crystal(cells, 1, 1);
    ForceField& force_field = sample.system.force_field;
    force_field.type_names.resize(element_of_type.size());
    force_field.pairs.assign(element_of_type.size() * element_of_type.size(), {1, 0, 1});
    for (std::size_t id = 0; id < sample.system.size(); ++id) sample.system.types[id] = id % element_of_type.size();

    EamPotential potential{0.02, metal_cutoff / 1000, metal_cutoff, {}, {}, {}, std::move(element_of_type)};
    for (int a = 0; a < elements; ++a) {
        potential.embedding.push_back(sampled(0.02, [&](double density) { return metal_embedding(density, a); }));
        for (int b = 0; b < elements; ++b) {
            const double step = potential.distance_step;
            potential.densities.push_back(sampled(step, [&](double r) { return metal_density(r, 2 * a + b); }));
            potential.pairs.push_back(sampled(step, [&](double r) { return r * metal_repulsion(r, a + b); }));
        }
    }
    sample.system.add_plugin(std::make_shared<eam::Force>(potential));
    return sample;
}

Sample warmed(Sample sample) {
    jiggle(sample, 0.08);
    sample.heat(1);
    return sample;
}

class Metal : public EngineTest {
protected:
    void expect_the_references_steps(const Sample& sample, const Tuning& tuning = {}) const {
        const auto engine = engine_for(sample, tuning);
        const auto reference = make_reference_engine(sample.system, sample.state);
        for (Engine* each : {engine.get(), reference.get()}) {
            each->set_dynamics(verlet(0.004));
            each->advance(40);
        }
        EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), 10 * tolerance());
        expect_reference_forces(*engine, sample.system);
    }
};
ON_EVERY_ENGINE(Metal);

// An atom has 12 neighbours at a / sqrt(2) and 6 at a, within the cutoff.
TEST_P(Metal, ACrystalHasTheEnergyOfItsShells) {
    const double a = std::cbrt(4.0);
    const double near = a / std::sqrt(2.0);
    const double each = metal_embedding(12 * metal_density(near, 0) + 6 * metal_density(a, 0), 0) +
                        6 * metal_repulsion(near, 0) + 3 * metal_repulsion(a, 0);
    const double energy = engine_for(metal(3, {0}, 1))->measure().other_energies.at("eam");
    EXPECT_NEAR(energy / 108, each, 1e-9 + tolerance());
}

TEST_P(Metal, OneElementFollowsTheReference) {
    expect_the_references_steps(warmed(metal(5, {0}, 1)), {.tile_atoms = 100});
}

TEST_P(Metal, SoDoesAnAlloyWithATypeThatTakesNoPart) {
    expect_the_references_steps(warmed(metal(4, {1, EamPotential::no_element, 0}, 2)));
}

TEST_P(Metal, EnergyIsConservedToTheSquareOfTheStep) {
    const auto error_at = [&](int steps) {
        const auto engine = engine_for(warmed(metal(4, {0, 1}, 2)));
        const double first = total_energy(*engine);
        engine->set_dynamics(verlet(1.0 / steps));
        engine->advance(steps);
        return total_energy(*engine) - first;
    };
    EXPECT_NEAR(error_at(50) / error_at(100), 4, 0.5);
}

using EamKernels = device::testing::CudaCompilerTest;

TEST_F(EamKernels, CompileForCuda) {
    TilePlan plan;
    plan.staged = true;
    plan.warp_size = 32;
    for (const CompiledEvaluator* evaluator : {&eam_density_evaluator, &eam_force_evaluator}) {
        expect_kernel(pair_loop_source(*evaluator, &plan), "evaluate_and_sum_tiles");
        expect_kernel(pair_loop_source(*evaluator, nullptr), "evaluate_all_pairs");
    }
    expect_kernel(engine_source("md/plugins/eam/term.kernel.h", {{"DOUBLE_PRECISION", 1}}), "embed_atoms");
}

}  // namespace
}  // namespace testing
}  // namespace quadrel::md

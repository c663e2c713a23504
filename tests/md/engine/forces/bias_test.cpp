// Collective variables and their biases. tests/cli/test_variables.py has their values against NumPy's.
#include <numeric>

#include "md/engine/engine_fixture.hpp"
#include "md/physics/variables/hills.hpp"
#include "md/physics/variables/variable_arrays.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

std::vector<std::uint32_t> ids_from(std::uint32_t first, std::uint32_t count) {
    std::vector<std::uint32_t> ids(count);
    std::iota(ids.begin(), ids.end(), first);
    return ids;
}

/// Every kind of variable and of bias, in a skewed box. The largest group is summed in several parts, and groups share
/// atoms, some of them virtual sites.
Sample biased_waters() {
    using enum VariableKind;
    Sample sample = waters({{{{1.9, 0, 0}, {0.4, 1.9, 0}, {-0.3, 0.5, 2.2}}}, {true, true, true}}, {.cutoff = 0.8}, 4);
    Variables& variables = sample.system.variables;
    std::vector<Vec3> reference;
    for (const std::uint32_t id : ids_from(4, 40)) {
        const Vec3 at = sample.state.positions[id];
        reference.push_back({at.y + 0.1 * at.z, 1.2 * at.z, at.x + 3});
    }
    variables.list = {{"r", distance, {ids_from(0, 4), ids_from(4, 8)}},
                      {"height", distance, {ids_from(0, 8), {5}}, z_axis},
                      {"across", distance, {{1}, ids_from(4, 4)}, x_axis | y_axis},
                      {"angle", angle, {{1}, {0}, ids_from(4, 4)}},
                      {"dihedral", dihedral, {{1}, {0}, ids_from(4, 4), {6}}},
                      {"rmsd", rmsd, {ids_from(4, 40)}, all_axes, reference},
                      {"gyration", gyration, {ids_from(0, 600)}}};
    for (std::size_t index = 0; index < variables.list.size(); ++index)
        variables.biases.push_back(
            {index, variables.list[index].unit() == 1 ? 300.0 : 10.0, index % 2 == 0 ? 0.0 : 0.01, 0.1});
    variables.biases.push_back({0, 500, 0, {0.3, 0.5}, 5, 30, HarmonicBias::Purpose::pulling});
    variables.metadynamics = {
        {{4, 0.4, {-std::numbers::pi, std::numbers::pi, 60}}, {0, 0.1, {0, 1, 40}}}, 20, 10, 2.5, 10};
    variables.sample_every = 4;
    return sample;
}

/// A hill that the sample lies on the slope of.
std::vector<double> one_hill(const System& system, Engine& engine) {
    const std::vector<double> values = engine.observe(variables_observer, engine.step()).back().values;
    std::vector<double> hills = no_hills(system.variables);
    add_hills(system.variables, {{values[4] + 0.3, values[0] - 0.07}}, hills);
    return hills;
}

std::vector<double> numbers_in(const std::vector<Observation>& observations) {
    std::vector<double> numbers;
    for (const auto& [step, values] : observations) {
        numbers.push_back(static_cast<double>(step));
        numbers.insert(numbers.end(), values.begin(), values.end());
    }
    return numbers;
}

TEST(ReferenceBiases, ForcesAndVirialAreTheSlopesOfTheEnergy) {
    Sample sample = biased_waters();
    sample.system.force_field.pairs.assign(sample.system.force_field.pairs.size(), {});
    sample.system.force_field.coulomb = {};
    sample.system.topology = {};
    const std::vector<double> hills = one_hill(sample.system, *make_reference_engine(sample.system, sample.state));
    const auto engine_after = [&](const std::function<void(Sample&)>& change) {
        Sample changed = sample;
        change(changed);
        auto engine = make_reference_engine(changed.system, changed.state);
        engine->set_module_state(hills_name, hills);
        return engine;
    };
    const auto slope_along = [&](const std::function<void(Sample&, double)>& move) {
        constexpr double way = 1e-6;
        const auto energy_at = [&](double at) {
            return engine_after([&](Sample& changed) { move(changed, at); })->measure().potential();
        };
        return (energy_at(way) - energy_at(-way)) / (2 * way);
    };

    const auto engine = engine_after([](Sample& /*unchanged*/) {});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t id = 0; id < 12; ++id) {
            const double slope =
                slope_along([&](Sample& changed, double way) { changed.state.positions[id][axis] += way; });
            EXPECT_NEAR(engine->forces()[id][axis], -slope, 1e-5 * (1 + std::abs(slope))) << "atom " << id;
        }
        const double by_strain = slope_along([&](Sample& changed, double strain) {
            for (Vec3& position : changed.state.positions) position[axis] *= 1 + strain;
            for (Vec3& vector : changed.system.box.vectors) vector[axis] *= 1 + strain;
        });
        EXPECT_NEAR(engine->measure().virial[axis][axis], -by_strain, 1e-5 * std::abs(by_strain));
    }
}

class Biases : public EngineTest {};
ON_EVERY_ENGINE(Biases);

TEST_P(Biases, HaveTheReferencesForces) {
    expect_reference_forces(biased_waters());
}

TEST_P(Biases, GiveTheReferencesSamplesAndWorkUnderABarostat) {
    const Sample sample = biased_waters();
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    Dynamics dynamics = langevin(0.0005, 300, 5);
    dynamics.updates.barostat = Barostat{1, 300, Coupling::isotropic, 8};
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(dynamics);
        each->advance(10);
        each->set_module_state(hills_name, one_hill(sample.system, *each));
        each->advance(12);
    }
    const std::vector<double> expected = numbers_in(reference->observe(variables_observer, 0));
    ASSERT_EQ(expected.size(), 6 * (1 + 7 + kernels::READING_EXTRAS));  // the steps 4, 8, ... 20, and 22
    const std::vector<double> found = numbers_in(engine->observe(variables_observer, 0));
    for (std::size_t k = 0; k < expected.size(); ++k)
        EXPECT_NEAR(found.at(k), expected[k], (is_mixed() ? 1e-3 : 1e-8) * (1 + std::abs(expected[k]))) << k;
}

TEST_P(Biases, NeitherLookingNorARestartChangesABit) {
    const Sample sample = biased_waters();
    const Dynamics dynamics = langevin(0.0005, 300, 5);
    const auto straight = engine_for(sample);
    const auto watched = engine_for(sample);
    for (Engine* each : {straight.get(), watched.get()}) {
        each->set_dynamics(dynamics);
        each->set_module_state(hills_name, one_hill(sample.system, *each));
    }
    straight->advance(40);
    for (int step = 0; step < 12; ++step) {
        watched->advance(1);
        watched->observe(variables_observer, 0);
        watched->measure();
    }
    const auto resumed = engine_for(sample);
    resumed->restore(watched->snapshot(), dynamics);
    resumed->advance(28);
    EXPECT_EQ(numbers_in(resumed->observe(variables_observer, 12)),
              numbers_in(straight->observe(variables_observer, 12)));
    EXPECT_EQ(resumed->state().positions, straight->state().positions);
}

TEST_P(Biases, StopWhereTheGroupsAreHalfTheBoxApart) {
    Sample sample = waters(Box::orthorhombic({1.9, 1.9, 1.9}), {.cutoff = 0.8});
    sample.system.variables = {
        {{"z", VariableKind::distance, {{0}, {3}}, z_axis}}, {{0, 20000, 0, {0, 2}, 0, 400}}, {}, 10};
    const auto engine = engine_for(sample);
    engine->set_dynamics(langevin(0.001, 300, 50));
    EXPECT_THROW(engine->advance(400), VariableOutOfRange);
    EXPECT_LT(engine->step(), 300);
}

}  // namespace
}  // namespace quadrel::md::testing

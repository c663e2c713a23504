#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "md/engine/analysis/pair_counts.kernel.h"
#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {
namespace {

using ::testing::ElementsAre;

std::uint64_t sum_of(const std::vector<std::uint64_t>& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

/// Atoms that do not interact, strewn over `region` and its neighbours up to `spill` cells away.
/// The mass of type t is t + 1.
Sample ideal_gas(const Box& box, const Mat3& region, std::size_t atoms, std::size_t types = 1, double spill = 0) {
    Sample sample;
    sample.system.box = box;
    sample.system.force_field.type_names.resize(types);
    sample.system.force_field.pairs.resize(types * types);
    Dice dice(atoms);
    for (std::size_t id = 0; id < atoms; ++id) {
        const std::uint32_t type = dice.below(types);
        sample.add(combine(region, dice.point(-spill, 1 + spill)), type, type + 1.0);
    }
    return sample;
}

Sample ideal_gas(const Box& box, std::size_t atoms, std::size_t types = 1, double spill = 0) {
    return ideal_gas(box, box.vectors, atoms, types, spill);
}

constexpr Mat3 skewed{Vec3{9, 3, -2}, Vec3{-4, 11, 1}, Vec3{3, 5, 14}};

class Statistics : public EngineTest {
protected:
    [[nodiscard]] std::vector<std::uint64_t> count_pairs(const Sample& sample, Shells shells) const {
        return engine_for(sample)->analyse(sample.system)->count_pairs(shells);
    }

    /// One analysis serves all the ranges.
    void expect_reference_counts(const Sample& sample, std::initializer_list<double> ranges) const {
        const auto engine = engine_for(sample);
        const auto reference = make_reference_engine(sample.system, sample.state);
        const auto analysis = engine->analyse(sample.system);
        for (const double range : ranges) {
            const std::vector<std::uint64_t> wanted = reference->analyse(sample.system)->count_pairs({range, 37});
            EXPECT_GT(sum_of(wanted), 0) << "range " << range;
            EXPECT_EQ(analysis->count_pairs({range, 37}), wanted) << "range " << range;
            EXPECT_EQ(analysis->count_pairs({range, 37}), wanted) << "the second count, range " << range;
        }
    }
};
ON_EVERY_ENGINE(Statistics);

TEST_P(Statistics, PairsInASkewedBoxAreTheReferencesUpToHalfTheBox) {
    const Box box{skewed, {true, true, true}};
    const double period = box.narrowest_period();
    expect_reference_counts(ideal_gas(box, 1500, 3, 2), {0.4, period / 4, period / 3, period / 2});
}

TEST_P(Statistics, PairsFollowAStretchOfTheBox) {
    const Sample gas = ideal_gas({skewed, {true, true, true}}, 500, 1, 2);
    for (const auto& engine : {engine_for(gas), make_reference_engine(gas.system, gas.state)}) {
        const auto analysis = engine->analyse(gas.system);
        const std::vector<std::uint64_t> before = analysis->count_pairs({3, 10});
        engine->scale_box({0.9, 0.9, 0.9});
        EXPECT_LT(sum_of(before), sum_of(analysis->count_pairs({3, 10})));
        EXPECT_EQ(analysis->count_pairs({2.7, 10}), before);
    }
}

TEST_P(Statistics, PairsAlongOpenAxesAreTheReferences) {
    expect_reference_counts(ideal_gas({skewed, {true, false, true}}, 900, 2, 0.5), {1, 4});
    expect_reference_counts(ideal_gas({skewed, {false, false, true}}, 900, 2, 0.5), {1, 6});
    expect_reference_counts(ideal_gas({}, skewed, 900, 2, 0.5), {1, 50});
}

TEST_P(Statistics, PairsOfADropletOnTheCornerOfAVastBoxAreTheReferences) {
    expect_reference_counts(ideal_gas(Box::orthorhombic({1e5, 1e5, 1e5}), skewed, 900, 1, 0.5), {1.5});
}

TEST_P(Statistics, PairsInAPlaneAreTheReferences) {
    const Box box{{Vec3{20, 0, 0}, Vec3{7, 15, 0}, Vec3{0, 0, 1}}, {true, true, false}};
    Sample sample = ideal_gas(box, {box.vectors[0], box.vectors[1], Vec3{}}, 900, 2);
    sample.system.dimensions = 2;
    expect_reference_counts(sample, {0.7, 7.5});
}

TEST_P(Statistics, ManyTypesCountAsOne) {
    const Sample sample = ideal_gas(Box::orthorhombic({8, 8, 8}), 300, Components::most + 1);
    EXPECT_EQ(count_pairs(sample, {2, 10}).size(), 10);
    expect_reference_counts(sample, {2});
}

TEST_P(Statistics, ACrystalHasItsShellsBeyondTheCutoff) {
    // With an edge of 2, shells lie at the roots of 2, 4, 6, 8 and 10, and hold 12, 6, 24, 12 and 24 atoms.
    const std::vector<std::uint64_t> counts = count_pairs(crystal(4, 0.5, 1.5), {3.3, 11});
    constexpr std::uint64_t half = 256 / 2;
    EXPECT_THAT(counts, ElementsAre(0, 0, 0, 0, 12 * half, 0, 6 * half, 0, 24 * half, 12 * half, 24 * half));
}

TEST_P(Statistics, ALargeIdealGasHasNoStructure) {
    constexpr double atoms = 100'000;
    const std::vector<std::uint64_t> counts = count_pairs(ideal_gas(Box::orthorhombic({40, 50, 50}), 100'000), {2, 4});
    for (int shell = 0; shell < 4; ++shell) {
        const double volume = std::numbers::pi / 6 * (std::pow(shell + 1, 3) - std::pow(shell, 3));
        const double wanted = (atoms - 1) / 2 * volume;  // at a density of 1
        EXPECT_NEAR(static_cast<double>(counts[shell]), wanted, 4 * std::sqrt(wanted));
    }
}

TEST_P(Statistics, FreeFlightRunsOnThroughTheFaces) {
    Sample sample = ideal_gas({skewed, {true, true, true}}, 5000, 3);
    sample.heat(2);
    const auto engine = engine_for(sample);
    const auto analysis = engine->analyse(sample.system);
    engine->set_dynamics(verlet(0.25));
    engine->advance(7);
    analysis->set_origins(engine->state().positions);
    engine->advance(100);

    std::vector<Displacements> wanted(3);
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        const Vec3 flight = 25 * sample.state.velocities[id];  // several boxes
        wanted[sample.system.types[id]].squares += dot(flight, flight);
        wanted[sample.system.types[id]].plain += flight;
    }
    const std::vector<Displacements> got = analysis->sum_displacements();
    for (std::size_t type = 0; type < 3; ++type) {
        EXPECT_NEAR(got[type].squares / wanted[type].squares, 1, 1e-12);
        EXPECT_LE(norm(got[type].plain - wanted[type].plain), 1e-8);
        EXPECT_LE(norm(got[type].by_mass - (type + 1.0) * wanted[type].plain), 1e-8);
    }
}

TEST_P(Statistics, SumsOfWavesAreThoseOfTheirDefinition) {
    Sample sample = ideal_gas({skewed, {true, true, true}}, 3000, 2, 2);
    sample.heat(2);
    const auto engine = engine_for(sample);
    const auto analysis = engine->analyse(sample.system);
    analysis->set_origins(sample.state.positions);
    engine->set_dynamics(verlet(0.25));
    engine->advance(40);

    // These do not fit the box, so a position in the wrong image would show.
    Dice dice(1);
    std::vector<Vec3> vectors(70);
    for (Vec3& k : vectors) k = dice.point(-3, 3);
    for (const Analysis::Of of : {Analysis::Of::positions, Analysis::Of::displacements}) {
        std::vector<std::complex<double>> wanted(2 * vectors.size());
        for (std::size_t id = 0; id < sample.system.size(); ++id) {
            const Vec3 origin = of == Analysis::Of::positions ? sample.state.positions[id] : Vec3{};
            for (std::size_t k = 0; k < vectors.size(); ++k) {
                wanted[2 * k + sample.system.types[id]] +=
                    std::polar(1.0, dot(vectors[k], origin + 10 * sample.state.velocities[id]));
            }
        }
        const std::vector<std::complex<double>> got = analysis->sum_waves(vectors, of);
        ASSERT_EQ(got.size(), wanted.size());
        for (std::size_t index = 0; index < got.size(); ++index) EXPECT_LE(std::abs(got[index] - wanted[index]), 1e-9);
    }
}

TEST_P(Statistics, LangevinAtomsDiffuseAsTheyShould) {
    constexpr double temperature = 1.5;
    constexpr double friction = 2;
    constexpr double time = 5;
    Sample sample = ideal_gas(Box::orthorhombic({4, 4, 4}), 4000);
    sample.heat(temperature);
    const auto engine = engine_for(sample);
    const auto analysis = engine->analyse(sample.system);
    analysis->set_origins(engine->state().positions);
    engine->set_dynamics(langevin(time / 100, temperature, friction));
    engine->advance(100);

    // Ornstein and Uhlenbeck's formula. The mean over 4000 atoms scatters by 1.3%.
    const double wanted = 6 * temperature / friction * (time - (1 - std::exp(-friction * time)) / friction);
    EXPECT_NEAR(analysis->sum_displacements().front().squares / 4000 / wanted, 1, 0.05);
}

TEST_P(Statistics, TheKineticTensorIsTheReferencesAndHasTheKineticEnergy) {
    Sample sample = crystal(5, 0.8, 2.5);
    sample.system.masses[3] = 7;
    sample.heat(1.4);
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.005));
    engine->advance(13);

    const Mat3 got = engine->analyse(sample.system)->kinetic_tensor();
    const Mat3 wanted = make_reference_engine(sample.system, engine->state())->analyse(sample.system)->kinetic_tensor();
    for (std::size_t row = 0; row < 3; ++row) EXPECT_LE(norm(got[row] - wanted[row]), 1e-13 * trace(wanted));
    EXPECT_NEAR(trace(got) / engine->measure().kinetic, 2, 1e-12);
}

TEST_P(Statistics, LookingChangesNoBitOfTheTrajectory) {
    Sample sample = crystal(5, 0.8, 2.5);
    sample.heat(1.4);
    const auto alone = engine_for(sample);
    alone->set_dynamics(verlet(0.005));
    alone->advance(40);

    const auto watched = engine_for(sample);
    const auto analysis = watched->analyse(sample.system);
    watched->set_dynamics(verlet(0.005));
    analysis->set_origins(watched->state().positions);
    while (watched->step() < 40) {
        watched->advance(5);
        analysis->count_pairs({4, 50});
        EXPECT_EQ(analysis->sum_displacements().front().squares, analysis->sum_displacements().front().squares);
        EXPECT_EQ(analysis->kinetic_tensor(), analysis->kinetic_tensor());
    }
    EXPECT_EQ(watched->state().positions, alone->state().positions);
    EXPECT_EQ(watched->state().velocities, alone->state().velocities);
}

TEST(StatisticsCounter, CarriesBeyond32Bits) {
    std::vector<kernels::WideCounter> copies{{0xFFFFFFFF, 0}, {5, 2}};
    kernels::count_one(copies.data());
    kernels::count_one(copies.data());
    std::uint64_t total = 0;
    kernels::merge_copies({1, 1, 1, 2, 1}, copies.data(), &total);
    EXPECT_EQ(total, (std::uint64_t{3} << 32) + 6);
}

}  // namespace
}  // namespace quadrel::md::testing

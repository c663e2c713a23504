// The CPU's own kernels, in each instruction set that this machine has.

#include <hwy/targets.h>

#include "md/engine/engine_fixture.hpp"
#include "md/engine/neighbour/cpu_list/compact_order.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

class HostTwins : public EngineTest {
protected:
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

    static void in_each_instruction_set(const std::function<void()>& check) {
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            SCOPED_TRACE(hwy::TargetName(target));
            hwy::SetSupportedTargetsForTest(target);
            check();
        }
    }

    [[nodiscard]] static std::unique_ptr<Engine> engine_on(int threads, const Sample& sample, const Tuning& tuning) {
        return make_device_engine(device::open("cpu", threads).device, std::get<1>(GetParam()), sample.system,
                                  sample.state, tuning);
    }

    static Sample warm_crystal() {
        Sample sample = crystal(7, 0.8, 2.5);
        sample.heat(2);
        return sample;
    }

    static Sample water_under_pme() {
        return waters(Box::orthorhombic({1.87, 1.9, 2.2}), {.coulomb = CoulombMethod::pme, .wrapped = true});
    }
};
INSTANTIATE_TEST_SUITE_P(On, HostTwins,
                         ::testing::Combine(::testing::Values("cpu"),
                                            ::testing::Values(Precision::fp64, Precision::mixed)),
                         engine_label);

TEST_P(HostTwins, EachPairActsOnceInTilesOfAnySize) {
    Sample sample = warm_crystal();
    jiggle(sample, 0.15);
    in_each_instruction_set([&] {
        for (const std::size_t tile_atoms : {32, 4000})  // the small ones are thinner than the reach
            expect_reference_forces(*engine_on(3, sample, {.tile_atoms = tile_atoms}), sample.system);
    });
}

TEST_P(HostTwins, MoleculesFollowTheReference) {
    const Sample mixture = mixed_molecules(Box::orthorhombic({2.5, 2.6, 2.4}), {.cutoff = 0.85, .wrapped = true});
    for (const Dynamics& dynamics : {verlet(0.001), langevin(0.001, 300, 5)}) {
        const auto reference = make_reference_engine(mixture.system, mixture.state);
        reference->set_dynamics(dynamics);
        reference->advance(10);
        in_each_instruction_set([&] {
            const auto engine = engine_on(3, mixture, {});
            engine->set_dynamics(dynamics);
            engine->advance(10);
            EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), 10 * tolerance());
        });
    }
}

TEST_P(HostTwins, TheMeshMatchesPlainEwald) {
    const Sample water = water_under_pme();
    in_each_instruction_set([&] { expect_reference_forces(*engine_on(3, water, {}), water.system); });
}

// Threads take tiles as they come free, so which has which differs from run to run.
TEST_P(HostTwins, TheBitsDoNotDependOnWhichThreadHasWhichTile) {
    for (const Sample& sample : {warm_crystal(), water_under_pme()}) {
        const auto positions_on = [&](int threads) {
            const auto engine = engine_on(threads, sample, {.tile_atoms = 64});
            engine->set_dynamics(verlet(0.001));
            engine->advance(30);
            return engine->state().positions;
        };
        for (const int threads : {2, 5}) EXPECT_EQ(largest_difference(positions_on(threads), positions_on(threads)), 0);
    }
}

TEST(CompactOrders, KeepEveryPointAndMakeClustersOfNeighbours) {
    using kernels::CompactOrder;
    constexpr std::uint32_t count = 4000;
    constexpr std::size_t cluster_size = 16;
    Dice dice(1);
    const auto up_to = [&](double length) { return static_cast<float>(dice.between(0, length)); };
    std::vector<CompactOrder::Point> points(count);
    for (std::uint32_t entry = 0; entry < count; ++entry) points[entry] = {{up_to(40), up_to(10), up_to(10)}, entry};

    CompactOrder(points, cluster_size).arrange(0, count);

    double sum_of_squares = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t partner = index / cluster_size * cluster_size + (index + cluster_size / 2) % cluster_size;
        for (std::size_t axis = 0; axis < 3; ++axis)
            sum_of_squares += std::pow(points[index].position[axis] - points[partner].position[axis], 2);
    }
    // At unit density a cluster fills a cube of side 2.52, whose points are side^2 / 2 apart in the mean square.
    EXPECT_LT(sum_of_squares / count, 1.5 * 2.52 * 2.52 / 2);
    std::ranges::sort(points, {}, &CompactOrder::Point::entry);
    for (std::uint32_t entry = 0; entry < count; ++entry) ASSERT_EQ(points[entry].entry, entry);
}

}  // namespace
}  // namespace quadrel::md::testing

// Engines that share a device::Batch. Only CUDA stacks launches, so a stand-in on the CPU checks the merging
// everywhere.

#include "device/batch/batch.hpp"

#include <gmock/gmock.h>

#include "md/engine/engine_fixture.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

/// One thread of the CPU, which takes the layers of a stacked launch in turn, and counts them as one.
class StackingDevice final : public device::Device {
public:
    StackingDevice() : Device(stacking(cpu().traits())) {}

    device::Launch stack(std::span<const device::Layer> layers, device::ArgumentTable& /*table*/) override {
        std::vector<std::pair<std::function<void()>, const std::uint32_t*>> gated;
        for (const auto& [launch, gate] : layers) gated.emplace_back(launch->on_host, gate);
        device::Launch stacked;
        stacked.on_host = [gated] {
            for (const auto& [kernel, gate] : gated) {
                if (gate == nullptr || *gate != 0) kernel();
            }
        };
        return stacked;
    }

    void run(const device::Launch& launch) override {
        for (const device::Launch& part : launch.parts) run(part);
        if (!launch.on_host) return;
        ++launches;
        cpu().run(launch);
    }

    [[nodiscard]] bool runs_loops() const override { return true; }
    void finish() override {}
    [[nodiscard]] std::size_t free_bytes() const override { return cpu().free_bytes(); }
    std::shared_ptr<device::Program> compile(const device::Source& source) override { return cpu().compile(source); }
    device::Fourier plan_fourier(const device::FourierJob& job) override { return cpu().plan_fourier(job); }
    std::unique_ptr<device::Timer> make_timer() override { return cpu().make_timer(); }

    double launches = 0;

protected:
    std::shared_ptr<device::Memory> allocate_bytes(std::size_t bytes) override {
        return cpu().allocate<std::byte>(bytes).memory();
    }

private:
    static device::Traits stacking(device::Traits traits) {
        traits.stacks_launches = true;
        return traits;
    }

    static Device& cpu() {
        static const std::shared_ptr<Device> device = device::open("cpu", 1).device;
        return *device;
    }
};

using Story = std::function<void(Engine&, std::size_t member)>;

std::vector<State> in_batch(const std::shared_ptr<device::Device>& device, std::size_t members, Precision precision,
                            const Sample& sample, const Story& story) {
    device::Batch batch(device, members);
    std::vector<State> states(members);
    batch.for_each([&](std::size_t member) {
        const auto engine = make_device_engine(batch.device_of(member), precision, sample.system, sample.state);
        story(*engine, member);
        states[member] = engine->state();
    });
    return states;
}

State alone(const std::shared_ptr<device::Device>& device, std::size_t member, Precision precision,
            const Sample& sample, const Story& story) {
    const auto engine = make_device_engine(device, precision, sample.system, sample.state);
    story(*engine, member);
    return engine->state();
}

/// Members differ in their noise, their pressure and their number of steps, and the first stops on the way.
Story under_a_barostat(double dt, double temperature, double pressure, std::int64_t steps) {
    return [=](Engine& engine, std::size_t member) {
        Dynamics dynamics = langevin(dt, temperature, 1, member + 1);
        dynamics.updates.barostat =
            Barostat{pressure * static_cast<double>(member + 1), temperature, Coupling::isotropic, 5};
        engine.set_dynamics(dynamics);
        if (member == 0) engine.advance(3), engine.measure();
        engine.advance(steps + static_cast<std::int64_t>(member % 2));
    };
}

Sample small_liquid() {
    Sample sample = crystal(5, 0.8, 2.5);
    sample.heat(1.5);
    return sample;
}

TEST(Batch, StackedMembersHaveTheBitsOfEnginesAlone) {
    const Story story = under_a_barostat(0.005, 1.5, 4, 300);  // they shrink until they need new plans
    const auto device = std::make_shared<StackingDevice>();
    for (std::size_t member = 0; const State& state : in_batch(device, 4, Precision::mixed, small_liquid(), story))
        EXPECT_EQ(state.positions, alone(device, member++, Precision::mixed, small_liquid(), story).positions);
}

TEST(Batch, ManyMembersTakeFewMoreLaunchesThanTwo) {
    const Story story = [](Engine& engine, std::size_t member) {
        engine.set_dynamics(langevin(0.005, 1.5, 1, member + 1));
        engine.advance_and_sample(1000, {100, [](const MeasuredStep& /*reading*/) {}});
    };
    const auto launches_for = [&](std::size_t members) {
        const auto device = std::make_shared<StackingDevice>();
        in_batch(device, members, Precision::mixed, small_liquid(), story);
        return device->launches;
    };
    EXPECT_LT(launches_for(12), 1.6 * launches_for(2));
}

TEST(Batch, AlchemicalStatesShareTheirLaunchesAndKeepTheirBits) {
    const std::vector<Couplings> states{{1, 1}, {0.5, 1}, {0, 1}, {0, 0.6}, {0, 0.3}, {0, 0}};
    const auto samples_of = [&](const std::shared_ptr<device::Device>& device, std::size_t state) {
        Sample sample = waters(Box::orthorhombic({1.3, 1.3, 1.3}), {.coulomb = CoulombMethod::pme, .cutoff = 0.6});
        sample.system.alchemy = {{0, 1, 2}, states, state};
        const auto engine = make_device_engine(device, Precision::mixed, sample.system, sample.state);
        engine->set_dynamics(langevin(0.001, 300, 1, state + 1));
        engine->advance(20);
        return engine->observe(alchemy_observer, 0).back().values;
    };
    const auto device = std::make_shared<StackingDevice>();
    std::vector<std::vector<double>> together(states.size());
    device::Batch batch(device, states.size());
    batch.for_each([&](std::size_t state) { together[state] = samples_of(batch.device_of(state), state); });
    const double stacked_launches = std::exchange(device->launches, 0);
    for (std::size_t state = 0; state < states.size(); ++state) EXPECT_EQ(together[state], samples_of(device, state));
    EXPECT_LT(stacked_launches, 0.7 * device->launches);  // the host's Fourier transforms do not stack
}

TEST(Batch, AMemberThatFailsLeavesTheOthersTheirResults) {
    device::Batch batch(std::make_shared<StackingDevice>(), 3);
    const Sample sample = small_liquid();
    std::vector<std::int64_t> steps(3);
    const auto job = [&](std::size_t member) {
        const auto engine = make_device_engine(batch.device_of(member), Precision::mixed, sample.system, sample.state);
        engine->set_dynamics(verlet(member == 1 ? 0.5 : 0.005));
        engine->advance(100);
        steps[member] = engine->step();
    };
    EXPECT_THROW(batch.for_each(job), RunError);
    EXPECT_THAT(steps, ::testing::ElementsAre(100, 0, 100));
}

class Batches : public EngineTest {
protected:
    /// A member has a smaller share of the device, so its plan and its round-off may differ.
    static void expect_like_engines_alone(const Sample& sample, const Story& story) {
        const auto& [name, precision] = GetParam();
        const auto device = device::testing::shared_device(name);
        for (std::size_t member = 0; const State& state : in_batch(device, 3, precision, sample, story)) {
            EXPECT_LT(largest_difference(state.positions, alone(device, member++, precision, sample, story).positions),
                      is_mixed() ? 1e-4 : 1e-10);
        }
    }
};
ON_EVERY_ENGINE(Batches);

TEST_P(Batches, OfALiquidFollowEnginesAlone) {
    expect_like_engines_alone(small_liquid(), under_a_barostat(0.005, 1.5, 4, 40));
}

TEST_P(Batches, OfWaterUnderPmeFollowEnginesAlone) {
    Sample sample = waters(Box::orthorhombic({2.1, 2.1, 2.2}), {.wrapped = true}, 4);
    sample.system.force_field.coulomb.method = CoulombMethod::pme;
    expect_like_engines_alone(sample, under_a_barostat(0.001, 300, 100, 20));
}

TEST_P(Batches, HandStatesOnWithinTheDeviceAsTheyDoThroughTheHost) {
    const std::string name = std::get<std::string>(GetParam());
    const Precision precision = std::get<Precision>(GetParam());
    const Sample sample = waters(Box::orthorhombic({2.1, 2.1, 2.2}), {.wrapped = true}, 4);
    device::Batch batch(device::testing::shared_device(name), 3);
    std::vector<std::unique_ptr<Engine>> engines(batch.size());
    batch.for_each([&](std::size_t member) {
        engines[member] = make_device_engine(batch.device_of(member), precision, sample.system, sample.state);
        under_a_barostat(0.001, 300, 100, 12)(*engines[member], member);
        engines[member]->advance(15 - engines[member]->step());
    });
    const std::shared_ptr<const HeldState> held = engines[0]->hold_state();
    const State given = engines[0]->state();
    const double width = engines[0]->box().vectors[0].x;

    batch.for_each([&](std::size_t member) {
        Engine& engine = *engines[member];
        const double factor = width / engine.box().vectors[0].x;
        if (member == 1) engine.take_state(*held, {factor, factor, factor}, 1.5);
        if (member == 2) engine.Engine::take_state(*held, {factor, factor, factor}, 1.5);
    });
    for (const std::size_t member : {1, 2}) {
        State taken = engines[member]->state();
        for (Vec3& velocity : taken.velocities) velocity = velocity / 1.5;
        EXPECT_LT(largest_difference(taken.positions, given.positions), 1e-12);
        EXPECT_LT(largest_difference(taken.velocities, given.velocities), 1e-9);
        EXPECT_NEAR(engines[member]->measure().potential() / engines[0]->measure().potential(), 1, 1e-5);
    }
}

TEST_P(Batches, OfHardSpheresUnderForcesFollowEnginesAlone) {
    Sample sample = small_liquid();
    sample.system.diameters.assign(sample.system.size(), 1);
    expect_like_engines_alone(sample, [](Engine& engine, std::size_t member) {
        engine.set_dynamics(langevin(0.005, 1.5, 1, member + 1));
        engine.advance(20);
        EXPECT_GT(engine.measure().collisions, 0);
    });
}

}  // namespace
}  // namespace quadrel::md::testing

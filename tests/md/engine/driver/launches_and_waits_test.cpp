// Counts the launches of a step, and the times that the host waits for the device. Both are the same on every run, so
// they can guard the speed where a timing could not.

#include "md/engine/engine_fixture.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

struct Counts {
    double launches = 0;
    double waits = 0;
};

/// Every read from a device's memory waits for all the work that is queued.
class CountedMemory final : public device::Memory {
public:
    CountedMemory(std::shared_ptr<Memory> memory, Counts& counts) : memory_(std::move(memory)), counts_(counts) {}

    void write(const void* source, std::size_t bytes) override { memory_->write(source, bytes); }
    void read(void* target, std::size_t bytes) const override {
        ++counts_.waits;
        memory_->read(target, bytes);
    }
    void read_aside(void* target, std::size_t bytes) const override { memory_->read_aside(target, bytes); }
    [[nodiscard]] void* handle() const override { return memory_->handle(); }

private:
    std::shared_ptr<Memory> memory_;
    Counts& counts_;
};

/// The CPU, counted as if it were a GPU that keeps a recorded loop to itself, as CUDA does.
class CountingDevice final : public device::Device {
public:
    CountingDevice() : Device(cpu().traits()) {}

    void run(const device::Launch& launch) override {
        for (const device::Launch& part : launch.parts) run(part);
        if (!launch.on_host) return;
        ++counts.launches;
        if (launch.name != nullptr) ++launches_of[launch.name];
        cpu().run(launch);
    }

    [[nodiscard]] bool runs_loops() const override { return true; }

    std::function<void()> record_loops(std::vector<device::Loop> loops) override {
        return [this, loop = Device::record_loops(std::move(loops))] {
            const double waits = counts.waits;
            loop();
            counts.waits = waits;
        };
    }

    void finish() override { ++counts.waits; }

    [[nodiscard]] std::size_t free_bytes() const override { return cpu().free_bytes(); }
    std::shared_ptr<device::Program> compile(const device::Source& source) override { return cpu().compile(source); }
    device::Fourier plan_fourier(const device::FourierJob& job) override { return cpu().plan_fourier(job); }
    std::unique_ptr<device::Timer> make_timer() override { return cpu().make_timer(); }

    Counts counts;
    std::map<std::string, double> launches_of;  ///< by kernel

protected:
    std::shared_ptr<device::Memory> allocate_bytes(std::size_t bytes) override {
        return std::make_shared<CountedMemory>(cpu().allocate<std::byte>(bytes).memory(), counts);
    }

private:
    static Device& cpu() { return *device::testing::shared_device("cpu"); }
};

/// The counts for each step of a long call with a thermo row every 100 steps, once the engine has learnt how long the
/// lists last.
Counts counts_for_a_step(const Sample& sample, Dynamics dynamics, const Updates& updates) {
    constexpr std::int64_t steps = 1000;
    const auto device = std::make_shared<CountingDevice>();
    const auto engine = make_device_engine(device, Precision::mixed, sample.system, sample.state);
    dynamics.updates = updates;
    engine->set_dynamics(dynamics);
    std::int64_t rows = 0;
    const Sampling sampling{100, [&](const MeasuredStep&) { ++rows; }};
    engine->advance_and_sample(steps / 2, sampling);
    device->counts = {};
    engine->advance_and_sample(steps, sampling);
    EXPECT_EQ(rows, 4 + 9);
    return {device->counts.launches / steps, device->counts.waits / steps};
}

/// In one call the host reads the clock, the box and the rows, however many steps and updates there are. It may do so a
/// second time, after a buffer has overflowed.
constexpr double most_waits = 0.006;

// The limits on launches are about a tenth above the counts, which include idle attempts and rebuilds.
TEST(LaunchesAndWaits, ALiquidTakesFewLaunchesAndNeverWaitsForAnUpdater) {
    Sample sample = crystal(6, 0.8442, 2.5);
    sample.heat(2);
    const Rescaling thermostat{1, 0.5, 20};
    const Counts nve = counts_for_a_step(sample, verlet(0.005), {});
    const Counts nvt = counts_for_a_step(sample, verlet(0.005), {0, 100, thermostat});
    const Counts npt =
        counts_for_a_step(sample, verlet(0.005), {0, 100, thermostat, Barostat{1.5, 1, Coupling::isotropic, 100}});
    EXPECT_LT(nve.launches, 2.2);
    EXPECT_LT(nvt.launches, 3.4);
    EXPECT_LT(npt.launches, 3.7);
    for (const Counts& counts : {nve, nvt, npt}) EXPECT_LE(counts.waits, most_waits);
}

TEST(LaunchesAndWaits, AStepThatOpensWithATrialTakesItsForcesFromTheTrial) {
    constexpr std::int64_t steps = 200;
    Sample sample = crystal(6, 0.8442, 2.5);
    sample.heat(2);
    const auto device = std::make_shared<CountingDevice>();
    const auto engine = make_device_engine(device, Precision::mixed, sample.system, sample.state);
    Dynamics dynamics = langevin(0.005, 1, 1);
    dynamics.updates.barostat = Barostat{1.5, 1, Coupling::isotropic, 1};
    engine->set_dynamics(dynamics);
    engine->advance(steps);
    EXPECT_EQ(device->launches_of["measure_tiles"], 2 * steps);
    EXPECT_LT(device->launches_of["step_tiles"], 0.2 * steps);
}

TEST(LaunchesAndWaits, WaterUnderPmeNeverWaitsEvenIfItsDriftIsRemovedInEveryStep) {
    const Sample sample = waters(Box::orthorhombic({1.9, 1.9, 1.9}), {.coulomb = CoulombMethod::pme, .cutoff = 0.8});
    const Dynamics bath = langevin(0.001, 300, 20);
    const Counts nve = counts_for_a_step(sample, verlet(0.001), {});
    const Counts nvt = counts_for_a_step(sample, bath, {0, 1});
    const Counts npt = counts_for_a_step(sample, bath, {0, 1, {}, Barostat{1, 300, Coupling::isotropic, 100}});
    EXPECT_LT(nve.launches, 22);
    EXPECT_LT(nvt.launches, 31);
    EXPECT_LT(npt.launches, 31);
    for (const Counts& counts : {nve, nvt, npt}) EXPECT_LE(counts.waits, most_waits);
}

}  // namespace
}  // namespace quadrel::md::testing

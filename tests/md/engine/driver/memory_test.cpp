// What happens when the lists outgrow the device.

#include "md/engine/engine_fixture.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md::testing {
namespace {

/// The CPU, owning up to little memory.
class SmallDevice final : public device::Device {
public:
    SmallDevice(const std::shared_ptr<Device>& cpu, std::size_t bytes)
        : Device(cpu->traits()), cpu_(cpu), bytes_(bytes) {}

    [[nodiscard]] std::size_t free_bytes() const override { return bytes_; }
    std::shared_ptr<device::Program> compile(const device::Source& source) override { return cpu_->compile(source); }
    void run(const device::Launch& launch) override { cpu_->run(launch); }
    device::Fourier plan_fourier(const device::FourierJob& job) override { return cpu_->plan_fourier(job); }
    std::unique_ptr<device::Timer> make_timer() override { return cpu_->make_timer(); }
    void finish() override {}

private:
    std::shared_ptr<device::Memory> allocate_bytes(std::size_t bytes) override {
        return cpu_->allocate<std::byte>(bytes).memory();
    }

    std::shared_ptr<Device> cpu_;
    std::size_t bytes_;
};

std::unique_ptr<Engine> engine_that_only_just_fits(const Sample& sample) {
    const auto cpu = device::open("cpu", 1).device;
    for (std::size_t bytes = 100'000;; bytes += bytes / 50) {
        try {
            return make_device_engine(std::make_shared<SmallDevice>(cpu, bytes), Precision::fp64, sample.system,
                                      sample.state);
        } catch (const InputError&) {
            continue;
        }
    }
}

TEST(Memory, AnEngineThatRanOutKeepsSayingSo) {
    Sample sample = crystal(7, 0.006, 2.5);
    const Vec3 centre = 0.5 * sample.system.box.widths();
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        sample.state.velocities[id] = centre - sample.state.positions[id];
    }
    const auto engine = engine_that_only_just_fits(sample);
    engine->set_dynamics(verlet(0.01));
    ASSERT_THROW(engine->advance(80), InputError);
    EXPECT_THROW(engine->measure(), InputError);
    EXPECT_THROW(engine->capture_positions(), InputError);
    EXPECT_THROW(engine->advance(1), InputError);
}

}  // namespace
}  // namespace quadrel::md::testing

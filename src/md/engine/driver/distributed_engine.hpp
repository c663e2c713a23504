#pragma once

#include <deque>
#include <exception>
#include <memory>

#include "device/device.hpp"
#include "md/engine/driver/commands.hpp"

namespace quadrel::md {

/// Presents the device engines of all ranks, each with its part of the domain decomposition, as one Engine. The first
/// rank calls it like any other engine, with whole arrays, which it scatters and gathers. Each call broadcasts a
/// Command (commands.hpp), and the other ranks pass that to `dispatch`.
class DistributedEngine final : public Engine {
public:
    /// Every rank makes one at the same time. `state` is whole, or this rank's share of it.
    DistributedEngine(comm::Communicator& communicator, std::shared_ptr<device::Device> device, Precision precision,
                      const System& system, const State& state);

    /// On the other ranks: makes the call that the first rank has made and announced with `command`.
    void dispatch(const Command& command);

    void set_dynamics(const Dynamics& dynamics) override;
    void advance(std::int64_t steps) override;
    Vec3 centre_velocity() override;
    void scale_velocities(double factor, Vec3 shift) override;
    void scale_box(Vec3 factors) override;
    void squeeze(double factor) override;
    void set_state(const State& state) override;
    Snapshot snapshot() override;
    Snapshot local_snapshot() override;
    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override;
    [[nodiscard]] ModuleStates module_states() const override { return own_->module_states(); }
    [[nodiscard]] const Box& box() const override { return own_->box(); }
    [[nodiscard]] std::int64_t step() const override { return own_->step(); }
    Measurement measure() override;
    std::vector<Vec3> forces() override;
    State state() override;
    std::future<std::vector<Vec3>> capture_positions() override;

    /// The first rank gathers a frame for each sample, and does the analysis alone.
    std::unique_ptr<Analysis> analyse(const System& system) override;

private:
    auto together(const Command& command, const auto& work);
    void restore_local_snapshot(std::int64_t step, const Dynamics& dynamics);

    comm::Communicator& communicator_;
    std::shared_ptr<device::Device> device_;
    std::unique_ptr<Engine> own_;
    std::deque<Snapshot> local_snapshots_;  ///< this rank's parts of the last two
    std::exception_ptr breakdown_;          ///< an error that may have left the ranks out of step; see `together`
};

}  // namespace quadrel::md

#pragma once

#include <exception>
#include <map>
#include <memory>

#include "device/device.hpp"
#include "md/engine/driver/commands.hpp"

namespace quadrel::md {

/// Presents the device engines of all ranks, each with its part of the domain decomposition, as one Engine. The first
/// rank calls it like any other engine, with whole arrays, which it scatters and gathers; only what it is asked to hold
/// stays on the ranks. Each call broadcasts a Command (commands.hpp), and the other ranks pass that to `dispatch`.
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
    HeldSnapshot hold_snapshot() override;
    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override;
    void restore_held(const HeldSnapshot& held, const Dynamics& dynamics) override;
    [[nodiscard]] ModuleStates module_states() const override { return own_->module_states(); }
    [[nodiscard]] const Box& box() const override { return own_->box(); }
    [[nodiscard]] std::int64_t step() const override { return own_->step(); }
    Measurement measure() override;
    std::vector<Vec3> forces() override;
    State state() override;
    std::future<std::vector<Vec3>> capture_positions() override;
    HeldPositions hold_positions() override;

    /// The first rank gathers a frame for each sample, and does the analysis alone.
    std::unique_ptr<Analysis> analyse(const System& system) override;

private:
    /// What this rank has set aside of its own share of the atoms.
    struct HeldShare {
        HeldSnapshot snapshot;
        RanksClaim::weak_type claim;  ///< only the first rank's counts
    };

    auto together(const Command& command, const auto& work);
    HeldSnapshot hold(Snapshot share);
    void restore_shares(std::int64_t claim, const Dynamics& dynamics);
    void fetch(std::int64_t claim, std::size_t array, IdRange ids, void* piece);
    void release(std::int64_t claim);
    void release_unclaimed();

    comm::Communicator& communicator_;
    std::shared_ptr<device::Device> device_;
    std::unique_ptr<Engine> own_;
    std::size_t atoms_;
    std::map<std::int64_t, HeldShare> held_;  ///< by the number of the claim
    std::int64_t claims_made_ = 0;
    std::exception_ptr breakdown_;  ///< an error that may have left the ranks out of step; see `together`
};

}  // namespace quadrel::md

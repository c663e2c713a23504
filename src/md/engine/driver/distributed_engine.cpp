#include "md/engine/driver/distributed_engine.hpp"

#include "base/assertion.hpp"
#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/driver/device_engine.hpp"
#include "md/engine/driver/snapshot_transfer.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

/// This rank's share of a state, which may be whole or may already be that share.
State own_share(const comm::Communicator& communicator, const System& system, const State& state) {
    if (state.positions.size() < system.size()) return state;
    const comm::Share share = communicator.share_of(system.size());
    return {comm::cut_out(state.positions, share), comm::cut_out(state.velocities, share), state.step};
}

}  // namespace

DistributedEngine::DistributedEngine(comm::Communicator& communicator, std::shared_ptr<device::Device> device,
                                     Precision precision, const System& system, const State& state)
    : communicator_(communicator),
      device_(std::move(device)),
      own_(make_device_engine(device_, precision, system, own_share(communicator, system, state), {}, communicator)),
      atoms_(system.size()) {}

/// Runs `work` on all ranks: the first rank broadcasts `command`, and the others come here through `dispatch`. All
/// ranks meet a StateError together, so they can go on after one. Any other error may leave them out of step, so every
/// later call throws it again.
auto DistributedEngine::together(const Command& command, const auto& work) {
    if (breakdown_) std::rethrow_exception(breakdown_);
    try {
        broadcast_command(communicator_, command);
        return work();
    } catch (const StateError&) {
        throw;
    } catch (...) {
        breakdown_ = std::current_exception();
        throw;
    }
}

void DistributedEngine::dispatch(const Command& command) try {
    switch (command.operation) {
        case Operation::set_dynamics:
            return set_dynamics(command.dynamics);
        case Operation::advance:
            return advance(command.steps);
        case Operation::centre_velocity:
            return void(centre_velocity());
        case Operation::scale_velocities:
            return scale_velocities(command.factor, command.vector);
        case Operation::scale_box:
            return scale_box(command.vector);
        case Operation::squeeze:
            return squeeze(command.factor);
        case Operation::set_state:
            return set_state({});
        case Operation::hold_snapshot:
            return void(hold_snapshot());
        case Operation::hold_positions:
            return void(hold_positions());
        case Operation::restore_held:
            return restore_held({}, command.dynamics);
        case Operation::restore_shares:
            return restore_shares(command.claim, command.dynamics);
        case Operation::fetch:
            return fetch(command.claim, command.array, command.ids, nullptr);
        case Operation::release:
            return release(command.claim);
        case Operation::measure:
            return void(measure());
        case Operation::forces:
            return void(forces());
        case Operation::state:
            return void(state());
        case Operation::capture_positions:
            return void(capture_positions());
        default:
            fail_assertion("a command for an engine", __func__);
    }
} catch (const StateError&) {
    // The first rank has the same error, and decides what comes next.
}

void DistributedEngine::set_dynamics(const Dynamics& dynamics) {
    together({.operation = Operation::set_dynamics, .dynamics = dynamics}, [&] { own_->set_dynamics(dynamics); });
}

void DistributedEngine::advance(std::int64_t steps) {
    release_unclaimed();
    together({Operation::advance, steps}, [&] { own_->advance(steps); });
}

Vec3 DistributedEngine::centre_velocity() {
    return together({Operation::centre_velocity}, [&] { return own_->centre_velocity(); });
}

void DistributedEngine::scale_velocities(double factor, Vec3 shift) {
    together({.operation = Operation::scale_velocities, .vector = shift, .factor = factor},
             [&] { own_->scale_velocities(factor, shift); });
}

void DistributedEngine::scale_box(Vec3 factors) {
    together({.operation = Operation::scale_box, .vector = factors}, [&] { own_->scale_box(factors); });
}

void DistributedEngine::squeeze(double factor) {
    together({.operation = Operation::squeeze, .factor = factor}, [&] { own_->squeeze(factor); });
}

void DistributedEngine::set_state(const State& state) {
    together({Operation::set_state}, [&] {
        own_->set_state(
            {comm::scatter(communicator_, state.positions), comm::scatter(communicator_, state.velocities), step()});
    });
}

Snapshot DistributedEngine::snapshot() {
    return hold_snapshot().whole();
}

HeldSnapshot DistributedEngine::hold_snapshot() {
    release_unclaimed();
    return together({Operation::hold_snapshot}, [&] { return hold(own_->snapshot()); });
}

HeldPositions DistributedEngine::hold_positions() {
    release_unclaimed();
    const HeldSnapshot held = together({Operation::hold_positions}, [&] {
        Snapshot share;
        share.state.positions = own_->capture_positions().get();
        return hold(std::move(share));
    });
    return {[all = held.arrays.at(positions_array)](IdRange ids) { return all.read<Vec3>(ids); }, held.claim};
}

/// Sets this rank's `share` of a snapshot aside. Returns the snapshot of all atoms, for the first rank to read.
HeldSnapshot DistributedEngine::hold(Snapshot share) {
    const auto claim = std::make_shared<const std::int64_t>(++claims_made_);
    const HeldShare& kept = held_[*claim] = {hold_on_host(std::move(share)), claim};
    HeldSnapshot of_all{kept.snapshot.outline, {}, claim};
    for (const auto& [name, own] : kept.snapshot.arrays) {
        const std::size_t array = of_all.arrays.size();
        of_all.arrays[name] = {atoms_, own.bytes_per_atom,
                               [this, claim, array](IdRange ids, void* piece) { fetch(*claim, array, ids, piece); }};
    }
    return of_all;
}

void DistributedEngine::fetch(std::int64_t claim, std::size_t array, IdRange ids, void* piece) {
    together({.operation = Operation::fetch, .claim = claim, .array = array, .ids = ids}, [&] {
        const auto named = std::next(held_.at(claim).snapshot.arrays.begin(), static_cast<std::ptrdiff_t>(array));
        gather_piece(communicator_, named->second, atoms_, ids, piece);
    });
}

void DistributedEngine::release(std::int64_t claim) {
    together({.operation = Operation::release, .claim = claim}, [&] { held_.erase(claim); });
}

/// A claim may end where no message can be sent, as while an error is thrown. So the ranks hear of it only here.
void DistributedEngine::release_unclaimed() {
    for (auto next = held_.begin(); communicator_.is_first() && next != held_.end();) {
        const auto& [claim, share] = *next++;
        if (share.claim.expired()) release(claim);
    }
}

void DistributedEngine::restore(const Snapshot& snapshot, const Dynamics& dynamics) {
    restore_held(hold_on_host(snapshot), dynamics);
}

void DistributedEngine::restore_held(const HeldSnapshot& held, const Dynamics& dynamics) {
    if (held.claim) return restore_shares(*held.claim, dynamics);
    together({.operation = Operation::restore_held, .dynamics = dynamics},
             [&] { own_->restore(scatter_snapshot(communicator_, held, atoms_), dynamics); });
}

/// Each rank has its share of the snapshot already, so nothing is sent.
void DistributedEngine::restore_shares(std::int64_t claim, const Dynamics& dynamics) {
    together({.operation = Operation::restore_shares, .dynamics = dynamics, .claim = claim},
             [&] { own_->restore_held(held_.at(claim).snapshot, dynamics); });
}

Measurement DistributedEngine::measure() {
    return together({Operation::measure}, [&] { return own_->measure(); });
}

std::vector<Vec3> DistributedEngine::forces() {
    return together({Operation::forces}, [&] { return comm::gather(communicator_, own_->forces()); });
}

State DistributedEngine::state() {
    return together({Operation::state}, [&] {
        State share = own_->state();
        return State{comm::gather(communicator_, std::move(share.positions)),
                     comm::gather(communicator_, std::move(share.velocities)), share.step};
    });
}

std::future<std::vector<Vec3>> DistributedEngine::capture_positions() {
    std::promise<std::vector<Vec3>> positions;
    positions.set_value(together({Operation::capture_positions},
                                 [&] { return comm::gather(communicator_, own_->capture_positions().get()); }));
    return positions.get_future();
}

std::unique_ptr<Analysis> DistributedEngine::analyse(const System& system) {
    return make_device_analysis(*device_, system, box(),
                                {[this] { return device_->upload(capture_positions().get()); },
                                 [this] { return device_->upload(state().velocities); }});
}

}  // namespace quadrel::md

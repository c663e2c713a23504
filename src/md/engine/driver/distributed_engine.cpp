#include "md/engine/driver/distributed_engine.hpp"

#include "base/assertion.hpp"
#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/driver/device_engine.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

/// This rank's share of a state, which may be whole or may already be that share.
State own_share(const comm::Communicator& communicator, const System& system, const State& state) {
    if (state.positions.size() < system.size()) return state;
    const comm::Share share = communicator.share_of(system.size());
    return {comm::cut_out(state.positions, share), comm::cut_out(state.velocities, share), state.step};
}

/// The part of `pair_up` for per-atom fields. Their names and widths are common to all ranks.
void pair_up(const AtomArrays& from, AtomArrays& to, const auto& by_id, const auto& common) {
    std::map<std::string, std::size_t> own_widths;
    std::map<std::string, std::size_t> widths;
    for (const auto& [name, array] : from) own_widths[name] = array.width;
    common(own_widths, widths);
    const AtomArray none;
    for (const auto& [name, width] : widths) {
        to[name].width = width;
        by_id((from.contains(name) ? from.at(name) : none).numbers, to[name].numbers, width);
    }
}

/// Visits the members of two snapshots side by side, so that gathering and scattering share one list of them. `by_id`
/// is called for the arrays with an entry for each atom, or with as many as a third argument says, and `common` for
/// what is the same on all ranks.
void pair_up(const Snapshot& from, Snapshot& to, const auto& by_id, const auto& common) {
    by_id(from.state.positions, to.state.positions);
    by_id(from.state.velocities, to.state.velocities);
    pair_up(from.fields, to.fields, by_id, common);
    common(from.state.step, to.state.step);
    common(from.box, to.box);
    common(from.box_scale, to.box_scale);
    common(from.modules, to.modules);
    common(from.collisions.count, to.collisions.count);
    common(from.collisions.impulse_virial, to.collisions.impulse_virial);

    bool has_exact_restart = false;
    common(from.exact_restart.has_value(), has_exact_restart);
    if (!has_exact_restart) return;
    const ExactRestartState none;
    const ExactRestartState& exact_restart = from.exact_restart ? *from.exact_restart : none;
    ExactRestartState& copy = to.exact_restart.emplace();
    const auto each = [&](const auto& visit, auto... members) { (visit(exact_restart.*members, copy.*members), ...); };
    each(by_id, &ExactRestartState::anchors, &ExactRestartState::positions, &ExactRestartState::images,
         &ExactRestartState::velocities);
    pair_up(exact_restart.fields, copy.fields, by_id, common);
    each(common, &ExactRestartState::grid_parameters, &ExactRestartState::scale_since_plan,
         &ExactRestartState::half_skin, &ExactRestartState::contact_limit, &ExactRestartState::synchronized_step,
         &ExactRestartState::clock, &ExactRestartState::window_span);
    common(exact_restart.decomposition.ranks, copy.decomposition.ranks);
    common(exact_restart.decomposition.owners, copy.decomposition.owners);
    common(exact_restart.decomposition.extra_cells, copy.decomposition.extra_cells);
}

}  // namespace

DistributedEngine::DistributedEngine(comm::Communicator& communicator, std::shared_ptr<device::Device> device,
                                     Precision precision, const System& system, const State& state)
    : communicator_(communicator),
      device_(std::move(device)),
      own_(make_device_engine(device_, precision, system, own_share(communicator, system, state), {}, communicator)) {}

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
        case Operation::snapshot:
            return void(snapshot());
        case Operation::local_snapshot:
            return void(local_snapshot());
        case Operation::restore:
            return restore({}, command.dynamics);
        case Operation::restore_local_snapshot:
            return restore_local_snapshot(command.steps, command.dynamics);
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
    return together({Operation::snapshot}, [&] {
        Snapshot whole;
        pair_up(
            own_->snapshot(), whole,
            [&](const auto& from, auto& to, auto... /*width*/) { to = comm::gather(communicator_, from); },
            [](const auto& from, auto& to) { to = from; });
        return whole;
    });
}

Snapshot DistributedEngine::local_snapshot() {
    return together({Operation::local_snapshot}, [&] {
        if (local_snapshots_.size() == 2) local_snapshots_.pop_front();
        local_snapshots_.push_back(own_->snapshot());
        Snapshot ticket;
        ticket.state.step = step();
        return ticket;
    });
}

void DistributedEngine::restore(const Snapshot& snapshot, const Dynamics& dynamics) {
    // A snapshot with no positions is the ticket that `local_snapshot` returns, and names the real one by its step.
    if (communicator_.is_first() && snapshot.state.positions.empty())
        return restore_local_snapshot(snapshot.state.step, dynamics);
    together({.operation = Operation::restore, .dynamics = dynamics}, [&] {
        Snapshot share;
        pair_up(
            snapshot, share,
            [&](const auto& from, auto& to, auto... width) { to = comm::scatter(communicator_, from, width...); },
            [&](const auto& from, auto& to) { comm::broadcast(communicator_, to = from); });
        own_->restore(share, dynamics);
    });
}

void DistributedEngine::restore_local_snapshot(std::int64_t step, const Dynamics& dynamics) {
    QUADREL_ASSERT(!local_snapshots_.empty());
    const Snapshot& chosen =
        local_snapshots_.back().state.step == step ? local_snapshots_.back() : local_snapshots_.front();
    QUADREL_ASSERT(chosen.state.step == step);
    together({.operation = Operation::restore_local_snapshot, .steps = step, .dynamics = dynamics},
             [&] { own_->restore(chosen, dynamics); });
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

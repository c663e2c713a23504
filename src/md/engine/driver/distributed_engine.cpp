#include "md/engine/driver/distributed_engine.hpp"

#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/driver/device_engine.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

State own_share(const ranks::Group& group, const System& system, const State& state) {
    if (state.positions.size() < system.size()) return state;
    const ranks::Share share = group.share_of(system.size());
    return {ranks::cut_out(state.positions, share), ranks::cut_out(state.velocities, share), state.step};
}

/// Visits the members of two snapshots side by side: the arrays that go by id, and the rest.
void pair_up(const Snapshot& from, Snapshot& to, const auto& by_id, const auto& common) {
    by_id(from.state.positions, to.state.positions);
    by_id(from.state.velocities, to.state.velocities);
    by_id(from.collisions.ages, to.collisions.ages);
    by_id(from.collisions.excess, to.collisions.excess);
    common(from.state.step, to.state.step);
    common(from.box, to.box);
    common(from.stretch, to.stretch);
    common(from.collisions.count, to.collisions.count);
    common(from.collisions.impulse_virial, to.collisions.impulse_virial);

    bool has_trail = false;
    common(from.trail.has_value(), has_trail);
    if (!has_trail) return;
    const Trail none;
    const Trail& trail = from.trail ? *from.trail : none;
    Trail& copy = to.trail.emplace();
    const auto each = [&](const auto& visit, auto... members) { (visit(trail.*members, copy.*members), ...); };
    each(by_id, &Trail::anchors, &Trail::positions, &Trail::images, &Trail::velocities, &Trail::impacts);
    each(common, &Trail::survey, &Trail::stretch_since_survey, &Trail::leash, &Trail::contact_limit,
         &Trail::kicked_step, &Trail::clock, &Trail::window_span);
    common(trail.borders.ranks, copy.borders.ranks);
    common(trail.borders.owners, copy.borders.owners);
    common(trail.borders.extra_cells, copy.borders.extra_cells);
}

}  // namespace

JointEngine::JointEngine(ranks::Group& group, std::shared_ptr<device::Device> device, Precision precision,
                         const System& system, const State& state)
    : group_(group),
      device_(std::move(device)),
      own_(make_device_engine(device_, precision, system, own_share(group, system, state), {}, group)) {}

auto JointEngine::together(const Order& order, const auto& work) {
    if (breakdown_) std::rethrow_exception(breakdown_);
    try {
        give(group_, order);
        return work();
    } catch (const StateError&) {
        throw;
    } catch (...) {
        breakdown_ = std::current_exception();
        throw;
    }
}

void JointEngine::obey(const Order& order) try {
    switch (order.verb) {
        case Verb::set_dynamics:
            return set_dynamics(order.dynamics);
        case Verb::advance:
            return advance(order.steps);
        case Verb::remove_drift:
            return remove_drift();
        case Verb::centre_velocity:
            return void(centre_velocity());
        case Verb::scale_velocities:
            return scale_velocities(order.factor, order.vector);
        case Verb::stretch:
            return stretch(order.vector);
        case Verb::set_state:
            return set_state({});
        case Verb::snapshot:
            return void(snapshot());
        case Verb::keepsake:
            return void(keepsake());
        case Verb::restore:
            return restore({}, order.dynamics);
        case Verb::restore_keepsake:
            return restore_keepsake(order.steps, order.dynamics);
        case Verb::measure:
            return void(measure());
        case Verb::forces:
            return void(forces());
        case Verb::state:
            return void(state());
        case Verb::capture_positions:
            return void(capture_positions());
        default:
            throw std::logic_error("this order is not for an engine");
    }
} catch (const StateError&) {
    // The first rank has the same error, and decides what comes next.
}

void JointEngine::set_dynamics(const Dynamics& dynamics) {
    together({.verb = Verb::set_dynamics, .dynamics = dynamics}, [&] { own_->set_dynamics(dynamics); });
}

void JointEngine::advance(std::int64_t steps) {
    together({Verb::advance, steps}, [&] { own_->advance(steps); });
}

void JointEngine::remove_drift() {
    together({Verb::remove_drift}, [&] { own_->remove_drift(); });
}

Vec3 JointEngine::centre_velocity() {
    return together({Verb::centre_velocity}, [&] { return own_->centre_velocity(); });
}

void JointEngine::scale_velocities(double factor, Vec3 shift) {
    together({.verb = Verb::scale_velocities, .vector = shift, .factor = factor},
             [&] { own_->scale_velocities(factor, shift); });
}

void JointEngine::stretch(Vec3 factors) {
    together({.verb = Verb::stretch, .vector = factors}, [&] { own_->stretch(factors); });
}

void JointEngine::set_state(const State& state) {
    together({Verb::set_state}, [&] {
        own_->set_state({ranks::scatter(group_, state.positions), ranks::scatter(group_, state.velocities), step()});
    });
}

Snapshot JointEngine::snapshot() {
    return together({Verb::snapshot}, [&] {
        Snapshot whole;
        pair_up(
            own_->snapshot(), whole, [&](const auto& from, auto& to) { to = ranks::gather(group_, from); },
            [](const auto& from, auto& to) { to = from; });
        return whole;
    });
}

Snapshot JointEngine::keepsake() {
    return together({Verb::keepsake}, [&] {
        if (keepsakes_.size() == 2) keepsakes_.pop_front();
        keepsakes_.push_back(own_->snapshot());
        Snapshot ticket;
        ticket.state.step = step();
        return ticket;
    });
}

void JointEngine::restore(const Snapshot& snapshot, const Dynamics& dynamics) {
    if (group_.is_first() && snapshot.state.positions.empty()) return restore_keepsake(snapshot.state.step, dynamics);
    together({.verb = Verb::restore, .dynamics = dynamics}, [&] {
        Snapshot share;
        pair_up(
            snapshot, share, [&](const auto& from, auto& to) { to = ranks::scatter(group_, from); },
            [&](const auto& from, auto& to) { ranks::broadcast(group_, to = from); });
        own_->restore(share, dynamics);
    });
}

void JointEngine::restore_keepsake(std::int64_t step, const Dynamics& dynamics) {
    together({.verb = Verb::restore_keepsake, .steps = step, .dynamics = dynamics}, [&] {
        own_->restore(keepsakes_.back().state.step == step ? keepsakes_.back() : keepsakes_.front(), dynamics);
    });
}

Measurement JointEngine::measure() {
    return together({Verb::measure}, [&] { return own_->measure(); });
}

std::vector<Vec3> JointEngine::forces() {
    return together({Verb::forces}, [&] { return ranks::gather(group_, own_->forces()); });
}

State JointEngine::state() {
    return together({Verb::state}, [&] {
        State share = own_->state();
        return State{ranks::gather(group_, std::move(share.positions)),
                     ranks::gather(group_, std::move(share.velocities)), share.step};
    });
}

std::future<std::vector<Vec3>> JointEngine::capture_positions() {
    std::promise<std::vector<Vec3>> positions;
    positions.set_value(
        together({Verb::capture_positions}, [&] { return ranks::gather(group_, own_->capture_positions().get()); }));
    return positions.get_future();
}

std::unique_ptr<Analysis> JointEngine::analyse(const System& system) {
    return make_device_analysis(*device_, system, box(),
                                {[this] { return device_->upload(capture_positions().get()); },
                                 [this] { return device_->upload(state().velocities); }});
}

}  // namespace quadrel::md

#include "md/engine/driver/device_engine.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/assertion.hpp"
#include "device/named_range.hpp"
#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/driver/step_loop.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

/// The Engine interface over a device. EngineParts has the atoms, modules and updaters, Layout the cells and lists, and
/// a StepLoop takes the steps. What is left here is the order in which they must be called.
///
/// Between calls the neighbour lists are valid, no update is due, and the host's copy of the clock equals the device's.
class DeviceEngine final : public Engine {
public:
    DeviceEngine(std::shared_ptr<device::Device> device, Precision precision, const System& system, const State& state,
                 const Tuning& tuning, comm::Communicator& communicator)
        : device_(std::move(device)),
          memory_budget_(static_cast<double>(device_->free_bytes())),
          units_(system.units),
          parts_(*device_, communicator, system, precision),
          layout_(parts_, system, tuning, memory_budget_),
          launches_(parts_, layout_),
          loop_(communicator.is_alone() ? make_step_batches(parts_, layout_) : make_lockstep_loop(parts_, layout_)) {
        require_room_for_ranks(system, {state.positions, system.size(), communicator});
        start_from(state);
    }

    void set_dynamics(const Dynamics& dynamics) override {
        synchronize_velocities();
        take_up(dynamics);
    }

    /// Also leaves the neighbour lists valid, so `advance(0)` rebuilds them if they are stale.
    void advance(std::int64_t steps) override {
        const device::NamedRange range(steps > 0 ? "steps" : "lists");
        throw_if_broken();
        const kernels::StepControl before = parts_.control;
        parts_.control.target_step = step() + steps;
        parts_.write_control();
        while (has_work_left()) {
            measured_.reset();
            if (kernels::has_overflowed(&parts_.control)) answer_overflow();
            loop_->go_on();
            throw_if_broken();
            throw_if_halted();
        }
        tell_profiler(events_between(before, parts_.control, parts_.drifts_apart));
    }

    Vec3 centre_velocity() override { return parts_.atoms.centre_velocity(); }

    void scale_velocities(double factor, Vec3 shift) override {
        synchronize_velocities();
        parts_.atoms.scale_velocities(factor, shift);
        measured_.reset();
    }

    void scale_box(Vec3 factors) override {
        synchronize_velocities();
        measured_.reset();
        parts_.box.ask_for_scaling(factors);
        device_->run_with_host_callbacks(device::in_sequence({launches_.refresh_ghosts(), launches_.scaling()}));
        parts_.read_control();
        advance(0);
    }

    void set_state(const State& state) override {
        QUADREL_ASSERT(state.step == step());
        parts_.control.singular_atom = NO_ATOM;
        throw_if_broken();
        comm::Communicator& communicator = parts_.communicator;
        const auto stray = std::ranges::find_if_not(state.positions, is_finite);
        const auto first_id = static_cast<std::int64_t>(communicator.share_of(parts_.atoms.id_count()).first);
        const std::int64_t stray_id = comm::least(
            communicator, stray != state.positions.end() ? first_id + (stray - state.positions.begin()) : NO_ATOM);
        if (stray_id != NO_ATOM) report_infinite_force(step(), stray_id);
        for (const auto& module : parts_.modules) module->before_loading(true);
        parts_.control.first_step = step();
        parts_.atoms.load(state);
        after_moving_atoms();
    }

    Snapshot snapshot() override {
        const Measurement sums = measure();
        Snapshot taken{
            state(), box().vectors,  parts_.box.scale_since_start(), {sums.collisions, sums.impulse_virial, {}},
            {},      module_states()};
        ExactRestartState& exact_restart = taken.exact_restart.emplace();
        exact_restart.synchronized_step = parts_.control.first_step;
        layout_.save(exact_restart);
        parts_.atoms.note_in(exact_restart, step(), free_frame());
        for (const auto& module : parts_.modules) module->save(taken);
        return taken;
    }

    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override {
        lack_of_room_ = nullptr;
        forget_launches();
        parts_.box.restore(snapshot);
        parts_.updaters.restore(snapshot.modules);
        if (!snapshot.exact_restart || !retrace(snapshot, *snapshot.exact_restart)) {
            for (const auto& module : parts_.modules) module->restore(snapshot, false);
            start_from(snapshot.state);
        }
        take_up(dynamics);
    }

    [[nodiscard]] ModuleStates module_states() const override { return parts_.updaters.states(); }
    [[nodiscard]] const Box& box() const override { return parts_.box.box(); }
    [[nodiscard]] std::int64_t step() const override { return parts_.step(); }

    Measurement measure() override {
        throw_if_broken();
        if (measured_) return *measured_;
        const device::NamedRange range("measurement");
        if (!measuring_ || !parts_.communicator.is_alone()) measuring_ = launches_.measurement(true);
        device_->run_with_host_callbacks(*measuring_);
        const kernels::Totals totals = parts_.totals.read();
        Measurement measurement = as_measurement(totals);
        for (const auto& module : parts_.modules) module->add_to(measurement, totals);
        parts_.read_control();
        throw_if_broken();
        tell_profiler({.measurements = 1});
        return *(measured_ = measurement);
    }

    std::vector<Vec3> forces() override {
        measure();
        return parts_.atoms.read(parts_.atoms.measured_forces(free_frame()));
    }

    State state() override {
        std::vector<Vec3> velocities = parts_.atoms.read(velocity_frame());
        return {parts_.atoms.read(position_frame()), std::move(velocities), step()};
    }

    std::future<std::vector<Vec3>> capture_positions() override {
        if (!parts_.communicator.is_alone())
            return std::async(std::launch::deferred, [own = parts_.atoms.read(position_frame())] { return own; });
        return std::async(std::launch::deferred, [frame = position_frame()] { return frame.read_aside(); });
    }

    std::unique_ptr<Analysis> analyse(const System& system) override {
        QUADREL_ASSERT(parts_.communicator.is_alone());
        return make_device_analysis(*device_, system, box(),
                                    {[this] { return position_frame(); }, [this] { return velocity_frame(); }});
    }

private:
    /// Gives the integrator and the updaters their parameters, and leaves the velocities as they are stored.
    void take_up(const Dynamics& dynamics) {
        forget_launches();
        parts_.atoms.set_integrator(with_dynamics(parts_.atoms.integrator(), dynamics, units_, parts_.drifts_apart));
        parts_.updaters.start(dynamics, parts_.updates_beside, parts_.control);
        parts_.write_control();
    }

    void forget_launches() {
        loop_->forget();
        measuring_.reset();
    }

    [[nodiscard]] bool has_work_left() const {
        using enum Updater::Needs;
        const kernels::StepControl& control = parts_.control;
        return step() < control.target_step || control.stale_step <= step() || kernels::has_overflowed(&control) ||
               parts_.updaters.is_due(velocities, control) || parts_.updaters.is_due(measurement, control);
    }

    /// Starts the clock and makes a plan, for a state whose velocities are on the step.
    void start_from(const State& state) {
        forget_launches();
        parts_.start_clock(state.step, state.step);
        layout_.plan_afresh(state);
        after_moving_atoms();
    }

    /// The exact restart. Makes the plan and the neighbour lists of the snapshot's engine again, from its anchors, and
    /// then puts the atoms at their positions. Returns false if that plan or those lists do not serve here.
    bool retrace(const Snapshot& snapshot, const ExactRestartState& exact_restart) {
        if (!layout_.plan_again(exact_restart)) return false;
        for (const auto& module : parts_.modules) module->restore(snapshot, true);
        parts_.start_clock(snapshot.state.step, exact_restart.synchronized_step);
        parts_.control.is_wrapped = 1;
        parts_.atoms.load_anchors(step(), exact_restart);
        const std::int64_t plans = layout_.plans_made();
        forget_positions();
        advance(0);
        parts_.atoms.put_positions(step(), exact_restart.positions);
        return layout_.plans_made() == plans;
    }

    /// Marks as stale everything that was derived from the positions: the measurement, the cells and the lists.
    void forget_positions() {
        measured_.reset();
        parts_.control.stale_step = layout_.has_cells() ? step() : NEVER;
        parts_.control.rebuilding = 1;
        parts_.write_control();
        for (const auto& module : parts_.modules) module->after_loading();
    }

    /// Sets the positions that follow from others and rebuilds the lists, after the host has loaded the atoms.
    void after_moving_atoms() {
        forget_positions();
        const auto derives = [](const auto& module) { return module->derive_positions().has_value(); };
        if (std::ranges::none_of(parts_.modules, derives)) return advance(0);

        // On several ranks it takes a rebuild to bring an atom together with those that it follows from. That one may
        // have had to widen the ghost layer for an atom that lay far from its place.
        if (parts_.domain) advance(0);
        for (const auto& module : parts_.modules) device_->run(module->derive_positions().value_or(device::Launch{}));
        if (parts_.domain) {
            parts_.domain->narrow();
            forget_positions();
        }
        advance(0);
    }

    /// Answers an overflow with larger buffers, or with a new plan if the atoms or the box have outgrown the present
    /// one.
    void answer_overflow() try {
        forget_launches();
        if (const std::optional<double> least_density = layout_.outgrown_at()) {
            for (const auto& module : parts_.modules) module->before_loading(false);
            layout_.plan_afresh(stored_state(), *least_density);
            forget_positions();
        } else {
            layout_.make_room();
        }
        kernels::clear_overflow(&parts_.control);
        parts_.write_control();
    } catch (...) {
        lack_of_room_ = std::current_exception();
        throw;
    }

    void throw_if_broken() const {
        if (lack_of_room_) std::rethrow_exception(lack_of_room_);
        const kernels::StepControl& control = parts_.control;
        for (const auto& module : parts_.modules) module->report_failure(control);
        if (control.blown_atom != NO_ATOM)
            report_blow_up(step() - 1, control.blown_atom, parts_.atoms.integrator().longest_jump);
        if (control.singular_atom != NO_ATOM) report_infinite_force(step(), control.singular_atom);
    }

    /// An updater that ends the steps leaves the state sound, so its error is thrown only once.
    void throw_if_halted() {
        const std::uint32_t updater = std::exchange(parts_.control.halting_updater, 0);
        if (updater == 0) return;
        parts_.control.target_step = step();
        parts_.write_control();
        parts_.updaters.report_halt(updater - 1, step());
    }

    /// Brings the stored velocities from the half step (leapfrog) to the full step. The missing half kick needs the
    /// present forces, so this costs a measurement.
    void synchronize_velocities() {
        throw_if_broken();
        if (step() == parts_.control.first_step) return;
        measure();
        parts_.atoms.finish_half_kick();
        parts_.control.first_step = step();
        parts_.write_control();
    }

    /// A device buffer with a vector for each atom, from a pool. A buffer is free when only the pool refers to it; a
    /// pending `capture_positions`, for example, holds on to its own.
    device::Buffer<Vec3> free_frame() {
        if (lack_of_room_) std::rethrow_exception(lack_of_room_);
        const DeviceAtoms& atoms = parts_.atoms;
        std::erase_if(frames_, [&](const device::Buffer<Vec3>& frame) { return frame.size() < atoms.size(); });
        const auto is_free = [](const device::Buffer<Vec3>& frame) { return frame.memory().use_count() == 1; };
        const auto frame = std::ranges::find_if(frames_, is_free);
        return frame != frames_.end() ? *frame : frames_.emplace_back(device_->allocate<Vec3>(atoms.capacity()));
    }

    device::Buffer<Vec3> position_frame() {
        device::Buffer<Vec3> frame = free_frame();
        parts_.atoms.unwrap_positions(frame);
        return frame;
    }

    device::Buffer<Vec3> velocity_frame() {
        measure();
        return parts_.atoms.measured_velocities(free_frame());
    }

    /// The state with the velocities as they are stored, which may be at the half step.
    State stored_state() {
        std::vector<Vec3> positions = parts_.atoms.read(position_frame());
        return {std::move(positions), parts_.atoms.read(parts_.atoms.stored_velocities(free_frame())), step()};
    }

    /// Reports the work done to the profiler, if there is one. Taking the work counts reads the lists' lengths from the
    /// device, so they are renewed only each time that the number of rebuilds has doubled.
    void tell_profiler(const EventCounts& event_counts) {
        device::Profiler* profiler = device_->profiler();
        if (profiler == nullptr) return;
        if (parts_.control.rebuilds >= next_work_counts_) {
            next_work_counts_ = 2 * std::int64_t{parts_.control.rebuilds} + 1;
            work_counts_ = {.atoms = static_cast<double>(parts_.atoms.size())};
            layout_.count_in(work_counts_);
            for (const auto& module : parts_.modules) module->count_in(work_counts_);
        }
        book_work(*profiler, work_counts_, event_counts);
    }

    std::shared_ptr<device::Device> device_;
    double memory_budget_;  ///< the device's free bytes before any of the engine's were taken
    Units units_;
    EngineParts parts_;
    Layout layout_;
    StepLaunches launches_;
    std::unique_ptr<StepLoop> loop_;

    std::optional<device::Launch> measuring_;  ///< the launches of a measurement, kept since they are slow to make
    std::optional<Measurement> measured_;      ///< kept while the device holds its forces and on-step velocities
    std::vector<device::Buffer<Vec3>> frames_;
    std::exception_ptr lack_of_room_;  ///< why `answer_overflow` failed, which leaves no lists to go on with
    WorkCounts work_counts_;
    std::int64_t next_work_counts_ = 0;  ///< the number of rebuilds at which `work_counts_` is next renewed
};

}  // namespace

std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning,
                                           comm::Communicator& communicator) {
    return std::make_unique<DeviceEngine>(std::move(device), precision, system, state, tuning, communicator);
}

}  // namespace quadrel::md

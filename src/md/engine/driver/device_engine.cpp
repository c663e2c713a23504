#include "md/engine/driver/device_engine.hpp"

#include <algorithm>
#include <exception>
#include <tuple>
#include <utility>

#include "base/assertion.hpp"
#include "device/named_range.hpp"
#include "md/engine/analysis/device_analysis.hpp"
#include "md/engine/core/frame_pool.hpp"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/driver/step_loop.hpp"
#include "md/engine/minimise/device_space.hpp"
#include "md/physics/constraints/constraint_networks.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {
namespace {

/// The Engine interface over a device. EngineParts has the atoms, modules and updaters, Layout the cells and lists, and
/// a StepLoop takes the steps. What is left here is the order in which they must be called.
///
/// Between calls the neighbour lists are valid, no update of the velocities is due, and the host's copy of the clock
/// equals the device's.
class DeviceEngine final : public Engine {
public:
    DeviceEngine(std::shared_ptr<device::Device> device, Precision precision, const EngineSystem& system,
                 const State& state, const Tuning& tuning, comm::Communicator& communicator)
        : device_(std::move(device)),
          memory_budget_(static_cast<double>(device_->free_bytes())),
          units_(system.whole().units),
          dimensions_(system.whole().dimensions),
          parts_(*device_, communicator, system, state, precision),
          layout_(parts_, system.ordinary(), tuning, memory_budget_),
          launches_(parts_, layout_),
          loop_(parts_.needs_host_in_steps() ? make_lockstep_loop(parts_, layout_)
                                             : make_step_batches(parts_, layout_)) {
        require_room_for_ranks(system.ordinary(), {state.positions, system.whole().size(), communicator});
        start_from(state);
    }

    void set_dynamics(const Dynamics& dynamics) override {
        synchronize_velocities();
        take_up(dynamics);
    }

    /// Also leaves the neighbour lists valid, so `advance(0)` rebuilds them if they are stale.
    void advance(std::int64_t steps) override { take_steps(steps, NEVER); }

    void advance_and_sample(std::int64_t steps, const Sampling& sampling) override {
        if (!parts_.communicator.is_alone() || std::ranges::any_of(parts_.modules, &StepModule::measures_on_host))
            return Engine::advance_and_sample(steps, sampling);
        if (parts_.sampler->interval() != sampling.every) {
            parts_.sampler->set_interval(sampling.every);
            take_up(dynamics_);
        }

        // The readings are handed over once the engine is at rest, since `take` may throw. Those from before a
        // failure are handed over too.
        readings_.clear();
        std::exception_ptr failure;
        try {
            take_steps(steps, kernels::next_step_of({0, sampling.every}, step()));
        } catch (const RunError&) {
            failure = std::current_exception();
        }
        std::ranges::for_each(readings_, sampling.take);
        if (failure) std::rethrow_exception(failure);
    }

    Vec3 centre_velocity() override { return parts_.atoms.centre_velocity(); }

    void scale_velocities(double factor, Vec3 shift) override {
        synchronize_velocities();
        parts_.atoms.scale_velocities(factor, shift);
        measured_.reset();
    }

    void scale_box(Vec3 factors) override {
        scale_without_rebuild(factors);
        advance(0);
    }

    void squeeze(double factor) override {
        for (const auto& module : parts_.modules) module->grow_cores(factor);
        advance(1);
        scale_box(scaling_after_growth(factor, dimensions_));
    }

    void set_state(const State& state) override {
        QUADREL_ASSERT(state.step == step());
        forgive_forces();
        comm::Communicator& communicator = parts_.communicator;
        const auto stray = std::ranges::find_if_not(state.positions, is_finite);
        const auto first_id = static_cast<std::int64_t>(communicator.share_of(parts_.atoms.id_count()).first);
        const std::int64_t stray_id = comm::least(
            communicator, stray != state.positions.end() ? first_id + (stray - state.positions.begin()) : NO_ATOM);
        if (stray_id != NO_ATOM) report_infinite_force(step(), stray_id);
        replace_state([&] { parts_.atoms.load(state); });
    }

    std::shared_ptr<const HeldState> hold_state() override {
        QUADREL_ASSERT(parts_.communicator.is_alone());
        device::Buffer<Vec3> velocities = velocity_frame();  // first, since `position_frame` waits for the device
        return std::make_shared<HeldFrames>(position_frame(), std::move(velocities), step());
    }

    void take_state(const HeldState& held, Vec3 box_factors, double velocity_factor) override {
        const auto* frames = dynamic_cast<const HeldFrames*>(&held);
        if (frames == nullptr) return take_state(*upload(held.read()), box_factors, velocity_factor);
        if (box_factors != Vec3{1, 1, 1}) scale_without_rebuild(box_factors);
        replace_state([&] { parts_.atoms.put_in_motion(*frames, velocity_factor); });
    }

    Snapshot snapshot() override {
        const Measurement sums = measure();
        Snapshot taken{state(), box().vectors,  parts_.box.scale_since_start(), {sums.collisions, sums.impulse_virial},
                       {},      module_states()};
        ExactRestartState& exact_restart = taken.exact_restart.emplace();
        exact_restart.synchronized_step = parts_.control.first_step;
        layout_.save(exact_restart);
        parts_.atoms.note_in(exact_restart, step(), free_frame());
        parts_.atoms.fields().save(taken);
        for (const auto& module : parts_.modules) module->save(taken);
        return taken;
    }

    void restore(const Snapshot& snapshot, const Dynamics& dynamics) override {
        overflow_error_ = nullptr;
        forget_launches();
        parts_.box.restore(snapshot);
        parts_.updaters.restore(snapshot.modules);
        if (!snapshot.exact_restart || !retrace(snapshot, *snapshot.exact_restart)) {
            restore_modules(snapshot, false);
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
        const Measurement measurement = measurement_of(parts_.totals.read());
        parts_.read_control();
        throw_if_broken();
        tell_profiler({.measurements = 1});
        return *(measured_ = measurement);
    }

    void forget_measurement() override { measured_.reset(); }

    std::vector<Vec3> forces() override {
        measure();
        return parts_.atoms.read(parts_.atoms.measured_forces(free_frame()));
    }

    std::vector<Observation> observe(std::string_view observer, std::int64_t after_step) override {
        throw_if_broken();
        for (const auto& module : parts_.modules) {
            std::vector<Observation> found = module->observe({observer, after_step, step(), box()});
            if (!found.empty()) return found;
        }
        return {};
    }

    /// The half kick that is still owed belongs to the forces as they were, so it comes first.
    void set_module_state(const std::string& name, const std::vector<double>& numbers) override {
        synchronize_velocities();
        measured_.reset();
        for (const auto& module : parts_.modules) module->set_module_state(name, numbers);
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

    std::unique_ptr<MinimizerSpace> minimizer_space(const System& system) override {
        const bool fits = static_cast<double>(minimizer_bytes_per_atom * system.size()) < memory_budget_ / 2;
        if (!fits || !parts_.communicator.is_alone() || !find_constraint_networks(system).empty()) return nullptr;
        return make_device_space(*device_, system, box(), [this](const auto& positions, const auto& forces) {
            forgive_forces();
            replace_state([&] { parts_.atoms.put_at_rest(positions); });
            Measurement sums = measure();
            std::ignore = parts_.atoms.measured_forces(forces);
            return sums;
        });
    }

    std::unique_ptr<Analysis> analyse(const System& system) override {
        QUADREL_ASSERT(parts_.communicator.is_alone());
        return make_device_analysis(*device_, system, box(),
                                    {[this] { return position_frame(); }, [this] { return velocity_frame(); }});
    }

private:
    /// Takes the steps, and adds to `readings_` the sampler's, from the step `first_sample` on.
    void take_steps(std::int64_t steps, std::int64_t first_sample) {
        const device::NamedRange range(steps > 0 ? "steps" : "lists");
        throw_if_broken();
        kernels::StepControl& control = parts_.control;
        const kernels::StepControl before = control;
        control.target_step = step() + steps;
        control.update_steps[Sampler::first_updater] = first_sample < control.target_step ? first_sample : NEVER;
        parts_.write_control();
        while (has_work_left()) {
            measured_.reset();
            if (kernels::has_overflowed(&control)) answer_overflow();
            loop_->go_on();
            fetch_samples();
            throw_if_broken();
            throw_if_halted();
        }
        EventCounts done = events_between(before, control, parts_.drifts_apart);
        if (const std::optional<std::int64_t> interval = parts_.updaters.interval(Updater::Needs::velocities))
            done.velocity_updates = step() / *interval - before.step[0] / *interval;
        tell_profiler(done);
    }

    void fetch_samples() {
        if (parts_.control.samples == 0) return;
        for (const auto& [totals, vectors, at] : parts_.sampler->fetch(std::exchange(parts_.control.samples, 0)))
            readings_.push_back({at, {std::to_array(vectors), box().periodic}, measurement_of(totals)});
        parts_.write_control();
    }

    [[nodiscard]] Measurement measurement_of(const kernels::Totals& totals) const {
        Measurement measurement = as_measurement(totals);
        for (const auto& module : parts_.modules) module->add_to(measurement, totals);
        return measurement;
    }

    /// Gives the integrator, the modules and the updaters their parameters, and leaves the velocities as they are
    /// stored.
    void take_up(const Dynamics& dynamics) {
        forget_launches();
        measured_.reset();  // a restraint may have another stiffness now
        dynamics_ = dynamics;
        for (const auto& module : parts_.modules) module->start(dynamics);
        parts_.atoms.set_integrator(with_dynamics(parts_.atoms.integrator(), dynamics, units_, parts_.drifts_apart));
        parts_.updaters.start(dynamics, parts_.updates_beside, parts_.control);
        parts_.write_control();
    }

    void forget_launches() {
        loop_->forget();
        measuring_.reset();
    }

    [[nodiscard]] bool has_work_left() const {
        const kernels::StepControl& control = parts_.control;
        return step() < control.target_step || control.stale_step <= step() || kernels::has_overflowed(&control) ||
               parts_.updaters.is_due(Updater::Needs::velocities, control) ||
               parts_.updaters.is_due(Updater::Needs::positions, control);
    }

    /// Starts the clock and makes a plan, for a state whose velocities are on the step.
    void start_from(const State& state) {
        forget_launches();
        parts_.start_clock(state.step, state.step);
        layout_.plan_afresh(state);
        after_moving_atoms();
    }

    void restore_modules(const Snapshot& snapshot, bool is_exact) {
        parts_.atoms.fields().restore(snapshot, is_exact);
        for (const auto& module : parts_.modules) module->restore(snapshot, is_exact);
    }

    /// The exact restart. Makes the plan and the neighbour lists of the snapshot's engine again, from its anchors, and
    /// then puts the atoms at their positions. Returns false if that plan or those lists do not serve here.
    bool retrace(const Snapshot& snapshot, const ExactRestartState& exact_restart) {
        if (!layout_.plan_again(exact_restart)) return false;
        restore_modules(snapshot, true);
        parts_.start_clock(snapshot.state.step, exact_restart.synchronized_step);
        parts_.control.is_wrapped = 1;
        parts_.atoms.load_anchors(step(), exact_restart);
        const std::int64_t plans = layout_.plans_made();
        forget_positions();
        advance(0);
        parts_.atoms.put_positions(step(), exact_restart.positions);
        return layout_.plans_made() == plans;
    }

    void scale_without_rebuild(Vec3 factors) {
        synchronize_velocities();
        measured_.reset();
        parts_.box.ask_for_scaling(factors);
        device_->run_with_host_callbacks(device::in_sequence({launches_.refresh_ghosts(), launches_.scaling()}));
        parts_.read_control();
    }

    /// Clears the failure of a force that was not finite, which a new state may not have, and throws any other.
    void forgive_forces() {
        parts_.control.singular_atom = NO_ATOM;
        throw_if_broken();
    }

    /// Has `load` put a new state on the device, with velocities that are on the step.
    void replace_state(const auto& load) {
        for (const auto& module : parts_.modules) module->take_new_state();
        parts_.control.first_step = step();
        load();
        after_moving_atoms();
    }

    /// Marks as stale everything that was derived from the positions: the measurement, the cells and the lists.
    void forget_positions() {
        measured_.reset();
        parts_.control.stale_step = layout_.has_cells() ? step() : NEVER;
        parts_.control.rebuilding = parts_.control.atoms_were_moved = 1;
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
            layout_.plan_afresh(stored_state(), *least_density);
            forget_positions();
        } else {
            layout_.reserve();
        }
        kernels::clear_overflow(&parts_.control);
        parts_.write_control();
    } catch (...) {
        overflow_error_ = std::current_exception();
        throw;
    }

    void throw_if_broken() const {
        if (overflow_error_) std::rethrow_exception(overflow_error_);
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
        for (const auto& module : parts_.modules) module->finish_half_kick();
        parts_.atoms.finish_half_kick();
        parts_.control.first_step = step();
        parts_.write_control();
    }

    /// A buffer that carries a vector for each atom to the host. A pending `capture_positions` holds on to its own.
    device::Buffer<Vec3> free_frame() {
        if (overflow_error_) std::rethrow_exception(overflow_error_);
        return frames_.take(parts_.atoms.size(), parts_.atoms.capacity());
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

    std::unique_ptr<HeldFrames> upload(const State& state) {
        auto held = std::make_unique<HeldFrames>(free_frame(), free_frame(), state.step);
        held->positions().write(state.positions);
        held->velocities().write(state.velocities);
        return held;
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
    int dimensions_;
    Dynamics dynamics_;
    EngineParts parts_;
    Layout layout_;
    StepLaunches launches_;
    std::unique_ptr<StepLoop> loop_;

    std::optional<device::Launch> measuring_;  ///< the launches of a measurement, kept since they are slow to make
    std::optional<Measurement> measured_;      ///< kept while the device holds its forces and on-step velocities
    std::vector<MeasuredStep> readings_;       ///< of the present `advance_and_sample`
    FramePool frames_{*device_};
    std::exception_ptr overflow_error_;  ///< why `answer_overflow` failed, which leaves no lists to go on with
    WorkCounts work_counts_;
    std::int64_t next_work_counts_ = 0;  ///< the number of rebuilds at which `work_counts_` is next renewed
};

}  // namespace

std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning,
                                           comm::Communicator& communicator) {
    return std::make_unique<DeviceEngine>(std::move(device), precision, EngineSystem(system), state, tuning,
                                          communicator);
}

}  // namespace quadrel::md

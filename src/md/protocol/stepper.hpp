#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/momentum.hpp"
#include "md/protocol/compressor.hpp"
#include "md/protocol/core_barostat.hpp"
#include "md/protocol/energy_terms.hpp"
#include "md/protocol/hill_builder.hpp"
#include "md/protocol/minimise/minimizer.hpp"
#include "md/protocol/schedule.hpp"
#include "md/protocol/state_energies.hpp"
#include "quadrel/simulation.hpp"

namespace quadrel::md {

/// The running total of the collisions' virial (the sum of r (x) impulse) at one time. The difference of two samples,
/// over the time between them, is the collisions' share of the pressure times the volume.
struct VirialSample {
    double time = 0;
    Mat3 impulse_virial{};
};

/// Asks for a row of thermodynamic output at each multiple of `every` steps.
struct Rows {
    std::int64_t every = 1;
    std::function<void(const Thermo&)> take;
};

/// All that a stepper needs to go on from a step. Checkpoints and `Rewind` hold one.
struct StepperState {
    HeldSnapshot engine;
    std::vector<Minimum> minima;
    VirialSample earlier;
    VirialSample latest;
};

/// Takes an engine through the stages of a run, and turns its sums into the energies, temperature and pressure that the
/// user reads. The engine takes the steps and runs the updaters; the stepper changes the stage, and minimises. It
/// writes no files, and serves `run`, `Simulation` and `verify` alike.
class Stepper {
public:
    /// `engine` must have been made from `system` and `input`. `system` must outlive the stepper.
    Stepper(const System& system, const State& input, Schedule schedule, std::unique_ptr<Engine> engine,
            Log log = keep_quiet);

    [[nodiscard]] const System& system() const { return system_; }
    [[nodiscard]] const Schedule& schedule() const { return schedule_; }  ///< it shortens when a compression ends
    [[nodiscard]] std::int64_t step() const { return engine_->step(); }
    [[nodiscard]] const Box& box() const { return engine_->box(); }
    [[nodiscard]] std::int64_t next_minimization() const;  ///< the step of the next minimisation, or `never`
    [[nodiscard]] double degrees_of_freedom() const { return degrees_of_freedom_at(step()); }
    [[nodiscard]] std::size_t constraint_count() const { return constraint_count_; }
    [[nodiscard]] const std::vector<Minimum>& minima() const { return minima_; }  ///< so far
    [[nodiscard]] ModuleStates module_states() const { return engine_->module_states(); }
    [[nodiscard]] std::vector<std::string> term_names() const;
    Engine& engine() { return *engine_; }
    HillBuilder& hills() { return hills_; }
    [[nodiscard]] const StateEnergies& state_energies() const { return state_energies_; }

    /// The engine's `Analysis`. It is made when first asked for, so a run without statistics pays nothing for them.
    Analysis& analysis();

    /// Puts the atoms on their constraints, and does the minimisations that come before the first step. Until then, the
    /// state is the input's as it is. Only the first call does anything. Returns whether it has set a new state.
    bool begin();

    /// The step number after `steps` more steps. Throws InputError if that many cannot be taken.
    [[nodiscard]] std::int64_t step_after(std::int64_t steps) const;

    /// Takes `steps` steps, after calling `begin`. The engine runs unbroken up to each change of stage. Updates and
    /// minimisations that fall on the last step are done before this returns.
    ///
    /// `rows` gets those that lie between the present step and the last, both excluded. They cost less than stopping
    /// for `thermo`, since the device goes on meanwhile.
    void advance(std::int64_t steps, const std::optional<Rows>& rows = {});

    /// What the next step sets out from, before any constraints are applied.
    State state() { return input_ ? *input_ : engine_->state(); }

    /// Gives `state` to the engine as it is. The next `begin` or `advance` puts it on the constraints.
    void set_state(State state);

    /// Scales the box and what is in it; see `Engine::scale_box`.
    void scale_box(Vec3 factors);

    /// Goes on under the same stages with other temperatures, pressures or stiffnesses.
    void reschedule(const std::vector<Stage>& stages);

    /// Those of the step or the minimisation that led here. Before either, they have the stiffnesses that the first
    /// stage starts with. The restraints' energy at the present step is measured under these.
    [[nodiscard]] Dynamics dynamics_in_force() const;

    /// Advances to `target`, but leaves out a minimisation that would follow the last step, and ignores a blow-up at
    /// `target`. It serves only to look at the positions at which a run blew up.
    void approach(std::int64_t target);

    /// The state for a checkpoint, or to go back to. The stepper must have begun. Saving does not change the
    /// trajectory.
    StepperState save();

    /// Goes to a state from `save`. It takes the place of `begin`, and clears any error in the engine.
    void restore(const StepperState& state);

    void watch_minimizer(Watch watch) { watch_ = std::move(watch); }

    // `energy`, `thermo` and `pressure_tensor` throw RunError rather than give a number that is not finite.
    Energy energy();

    // Collisions add to the pressure by their mean since the last call of `thermo` or `pressure_tensor` at an earlier
    // step.
    Thermo thermo();
    Mat3 pressure_tensor();  ///< zero with no box

    // These two leave the mean over the collisions as it is.
    double temperature();
    Mat3 stress_without_collisions();  ///< that part of the pressure tensor, times the volume, as an energy

private:
    /// Takes steps up to `target`, the end of the stage, a hill or a minimisation, and minimises if that is due.
    void take_segment(std::int64_t target, const std::optional<Rows>& rows);

    /// Takes one step of a compression. If that ends it, the later stages move forward.
    void compress(const ScheduledStage& scheduled);

    /// A Langevin bath leaves the centre of mass moving, and so do restraints that are let go. A following stage
    /// without such a bath would keep that velocity for ever, and it would show in every displacement, so it is removed
    /// where that stage starts.
    void remove_leftover_com_motion(const ScheduledStage& before, const ScheduledStage& now);

    void forget_inertia(const ScheduledStage& now);

    /// Warns, once, of a flow of the whole system that rescaling leaves alone. Looking costs a measurement, so it is
    /// done only at the stage's start and end, and each time that its age has doubled.
    void look_for_flow(const ScheduledStage& scheduled);

    /// Warns, once, if the barostat has brought the box within 5% of twice the cutoff.
    void look_at_widths(std::int64_t at, const Box& cell);

    /// The stage of the next step. If the engine does not have that stage's dynamics yet, this sets them.
    const ScheduledStage& enter_stage();
    void minimize_from(State state);
    void minimize_if_due();
    [[nodiscard]] double degrees_of_freedom_at(std::int64_t at) const;

    /// `dynamics_in_force` at a step, after so many minimisations.
    [[nodiscard]] Dynamics dynamics_at(std::int64_t at, std::size_t minima) const;

    /// The engine's measurement at the present step. Throws BlowUp if a sum is not finite.
    MeasuredStep read();
    Thermo thermo_of(const MeasuredStep& reading);

    /// The `dt` for `Measurement::midstep_kinetic`: the last step's length under rescaling, and for molecules under a
    /// Langevin bath, and otherwise zero. The temperature and pressure of such a run use the half-step (leapfrog)
    /// velocities, which have the same temperature as the positions. The full-step velocities of molecules are some
    /// kelvins colder, but they are the ones that conserve energy, so all other runs use those.
    [[nodiscard]] double midstep_dt(std::int64_t at) const;

    /// The pressure tensor times the volume, less the sum of m v (x) v over the atoms' full-step velocities. It has the
    /// virial of the forces and of the collisions, and the corrections for constraint groups and for half-step
    /// velocities.
    Mat3 whole_virial(const MeasuredStep& reading);
    [[nodiscard]] Mat3 virial_without_collisions(const MeasuredStep& reading) const;
    [[nodiscard]] double temperature_of(const MeasuredStep& reading) const;

    const System& system_;
    Schedule schedule_;
    std::unique_ptr<Engine> engine_;
    std::unique_ptr<Analysis> analysis_;  ///< declared after the engine, which it must not outlive
    Log log_;
    bool has_warned_of_flow_ = false;
    bool has_warned_of_widths_ = false;
    std::int64_t next_look_for_flow_ = 0;
    Watch watch_;
    EnergyTerms terms_;
    StateEnergies state_energies_;
    HillBuilder hills_;
    Compressor compressor_{system_};
    CoreBarostat core_barostat_{system_};
    MomentumBalance balance_;
    double core_volume_ = system_.core_volume();
    std::vector<Minimum> minima_;

    // These are noted at the start, since a run may pack the topology away during its steps.
    bool has_topology_ = !system_.topology.empty();
    std::size_t constraint_count_ = system_.topology.constraints.size();

    /// A host copy of the state that is still to be constrained or minimised. It is kept until `begin`, if `begin` is
    /// to change it, and until a minimisation from it has ended: an engine may be unable to give back a state whose
    /// forces are not finite.
    std::optional<State> input_;

    std::int64_t dynamics_hold_until_ = 0;  ///< the end of the stage that the engine was last told of
    VirialSample earlier_;                  ///< the start of the time over which collisions are averaged
    VirialSample latest_;                   ///< the end of that time
};

}  // namespace quadrel::md

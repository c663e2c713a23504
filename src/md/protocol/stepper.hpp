#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/momentum.hpp"
#include "md/protocol/barostat.hpp"
#include "md/protocol/energy_terms.hpp"
#include "md/protocol/minimise/minimizer.hpp"
#include "md/protocol/schedule.hpp"
#include "quadrel/simulation.hpp"

namespace quadrel::md {

Tensor as_tensor(const Mat3& rows);

/// The collisions' running total at one time.
struct VirialSample {
    double time = 0;
    Mat3 impulse_virial{};
};

/// All that a stepper needs to go on.
struct StepperState {
    Snapshot engine;
    BarostatState barostat;
    std::vector<Minimum> minima;
    VirialSample earlier;
    VirialSample latest;
};

/// Takes an engine through the stages of a run, and turns its sums into what the user reads.
class Stepper {
public:
    /// `engine` was made from `system`, which must outlive the stepper, and `input`.
    Stepper(const System& system, const State& input, Schedule schedule, std::unique_ptr<Engine> engine,
            Log log = keep_quiet);

    [[nodiscard]] const System& system() const { return system_; }
    [[nodiscard]] const Schedule& schedule() const { return schedule_; }
    [[nodiscard]] std::int64_t step() const { return engine_->step(); }
    [[nodiscard]] const Box& box() const { return engine_->box(); }
    [[nodiscard]] std::int64_t next_minimization() const;  ///< the step of the next minimisation, or `never`
    [[nodiscard]] double degrees_of_freedom() const;
    [[nodiscard]] const std::vector<Minimum>& minima() const { return minima_; }  ///< so far
    [[nodiscard]] const std::optional<MonteCarloBarostat>& barostat() const { return barostat_; }
    [[nodiscard]] std::vector<std::string> term_names() const;
    Engine& engine() { return *engine_; }

    /// Of the engine. It is made when first asked for, so a run without statistics pays nothing for them.
    Analysis& analysis();

    /// Puts the atoms on their constraints, and does the minimisations that come before the first step. Until then, the
    /// state is the input's as it is. Only the first call does anything. Returns whether it has set a new state.
    bool begin();

    /// Throws InputError if so many cannot be taken.
    [[nodiscard]] std::int64_t step_after(std::int64_t steps) const;

    /// Begins, if need be. Calls the engine once, and once more for each change of stage, removal of drift, rescaling
    /// and move of the barostat on the way. Those that fall on the last step are done, as are its minimisations.
    void advance(std::int64_t steps);

    /// What the next step sets out from, before any constraints are applied.
    State state() { return input_ ? *input_ : engine_->state(); }

    /// The engine takes it as it is, and the stepper has to begin again.
    void set_state(State state);

    /// As far as `target`, but leaves out what is done after the last step. Only for looking at the positions there.
    void approach(std::int64_t target);

    /// Needs `begin`. Changes nothing.
    StepperState save() { return state_with(engine_->snapshot()); }

    /// The same with `Engine::local_snapshot`.
    StepperState keep() { return state_with(engine_->local_snapshot()); }

    /// Takes the place of `begin`, and clears any error.
    void restore(const StepperState& state);

    void watch_minimizer(Watch watch) { watch_ = std::move(watch); }

    // These throw RunError rather than give a number that is not finite.
    Energy energy();

    // Collisions add to the pressure by their mean since either of these was last called at an earlier step.
    Thermo thermo();
    Mat3 pressure_tensor();  ///< zero with no box

private:
    /// Takes steps until something has to be done between two of them, or `target` is reached, and does it.
    void take_segment(std::int64_t target);

    /// A Langevin bath leaves the centre of mass moving. A stage without one would keep that velocity for ever, and
    /// every displacement would have it.
    void remove_com_motion_of_bath();

    /// Scales the velocities about that of the centre of mass. Scaling that too would pump energy into it wherever the
    /// thermostat has to heat, until all atoms fly as one cold block: the flying ice cube.
    void rescale(const ScheduledStage& scheduled);

    [[nodiscard]] StepperState state_with(Snapshot snapshot) const;
    const ScheduledStage& enter_stage();
    void minimize_from(State state);
    void minimize_if_due();
    Measurement measure();

    /// For molecules under a thermostat, the last step's length; otherwise zero. Their temperature and pressure take
    /// the velocities of the half steps, which have the temperature of the positions. Those on the step are kelvins
    /// colder, but are the ones that conserve energy.
    [[nodiscard]] double midstep_dt() const;

    /// All of the pressure times the volume but the sum of m v (x) v over the atoms, on the step.
    Mat3 whole_virial(const Measurement& sums);

    const System& system_;
    Schedule schedule_;
    std::unique_ptr<Engine> engine_;
    std::unique_ptr<Analysis> analysis_;  ///< after the engine, which it must not outlive
    Log log_;
    bool has_warned_of_flow_ = false;
    Watch watch_;
    EnergyTerms terms_;
    double mass_;
    Directions free_directions_;
    double all_freedoms_;
    double freedoms_at_fixed_momentum_;
    std::optional<MonteCarloBarostat> barostat_;
    std::vector<Minimum> minima_;

    /// Kept until `begin` if that is to change it, and until a minimisation from it has ended. An engine may not give
    /// back a state whose forces are not finite.
    std::optional<State> input_;

    std::int64_t dynamics_hold_until_ = 0;  ///< the end of the stage that the engine was last told of
    VirialSample earlier_;                  ///< collisions are averaged from here
    VirialSample latest_;                   ///< to here
};

}  // namespace quadrel::md

#include "md/protocol/stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {

namespace {

std::map<std::string, double> by_name(const std::vector<Term>& terms) {
    std::map<std::string, double> energies;
    for (const auto& [name, energy] : terms) energies[name] = energy;
    return energies;
}

/// Returns `reading`, or throws BlowUp if one of its sums is not finite.
MeasuredStep checked(MeasuredStep reading) {
    const auto& [step, box, sums] = reading;
    for (const auto& [name, value] : {std::pair{"Lennard-Jones energy", sums.lennard_jones},
                                      {"Coulomb energy", sums.coulomb},
                                      {"bonded energy", sums.bonded.total()},
                                      {"energy of the walls", sums.walls},
                                      {"energy in the fields", sums.fields},
                                      {"potential energy", sums.potential()},
                                      {"kinetic energy", sums.kinetic},
                                      {"virial", trace(sums.virial)}}) {
        if (!std::isfinite(value)) {
            throw BlowUp(fmt::format("the {} is not finite at step {}", name, step),
                         step == 0 ? ": look for atoms that overlap" : ": try a shorter time step", step, {});
        }
    }
    return reading;
}

}  // namespace

Stepper::Stepper(const System& system, const State& input, Schedule schedule, std::unique_ptr<Engine> engine, Log log)
    : system_(system),
      schedule_(std::move(schedule)),
      engine_(std::move(engine)),
      log_(std::move(log)),
      terms_(system),
      state_energies_(system),
      hills_(system.variables),
      balance_(system) {
    const bool is_bound = !system.topology.constraints.empty() || std::ranges::count(system.masses, 0.0) > 0;
    if (is_bound || next_minimization() == input.step) input_ = input;
    if (!system.topology.restraint_sets.empty()) engine_->set_dynamics(dynamics_in_force());
}

double Stepper::degrees_of_freedom_at(std::int64_t at) const {
    if (at == 0) return md::degrees_of_freedom(system_, system_.conserves_momentum());  // as the velocities were drawn
    return balance_.degrees_of_freedom(schedule_.stage_after(at - 1).stage.dynamics,
                                       schedule_.momentum_is_fixed_at(at));
}

Dynamics Stepper::dynamics_in_force() const {
    return dynamics_at(step(), minima_.size());
}

Dynamics Stepper::dynamics_at(std::int64_t at, std::size_t minima) const {
    const std::vector<ScheduledMinimization>& minimizations = schedule_.minimizations();
    if (minima > 0 && minimizations[minima - 1].step == at) return minimizations[minima - 1].dynamics;
    if (at > 0) return schedule_.stage_after(at - 1).stage.dynamics;
    if (!minimizations.empty() && minimizations.front().step == 0) return minimizations.front().dynamics;
    if (schedule_.dynamics_stages().empty()) return {};

    const Dynamics& first = schedule_.stage_after(0).stage.dynamics;
    return {.stiffnesses = first.stiffnesses, .ramp_steps = first.ramp_steps};
}

void Stepper::reschedule(const std::vector<Stage>& stages) {
    schedule_ = Schedule(compressor_.as_taken(stages));
    engine_->set_dynamics(dynamics_in_force());
    dynamics_hold_until_ = step();
}

void Stepper::scale_box(Vec3 factors) {
    engine_->scale_box(factors);
    if (input_) input_ = engine_->state();
}

Analysis& Stepper::analysis() {
    if (!analysis_) analysis_ = engine_->analyse(system_);
    return *analysis_;
}

bool Stepper::begin() {
    if (!input_) return false;
    State state = *std::exchange(input_, std::nullopt);
    ConstraintSolver(system_).prepare(box(), state);
    if (next_minimization() == step()) {
        minimize_from(std::move(state));
        minimize_if_due();
    } else {
        engine_->set_state(state);
    }
    return true;
}

std::int64_t Stepper::step_after(std::int64_t steps) const {
    if (steps < 0 || steps >= never - step()) throw InputError(fmt::format("cannot take {} steps", steps));
    if (steps > 0 && schedule_.dynamics_stages().empty()) {
        throw InputError("cannot take steps: the run file has no [[stage]] with `steps` and `dt`");
    }
    return step() + steps;
}

void Stepper::advance(std::int64_t steps, const std::optional<Rows>& rows) {
    const std::int64_t target = step_after(steps);
    begin();
    minimize_if_due();
    while (step() < target) {
        take_segment(target, rows);
        if (rows && step() < target && step() % rows->every == 0) rows->take(thermo());
    }
}

void Stepper::set_state(State state) {
    input_ = std::move(state);
    engine_->set_state(*input_);
}

void Stepper::approach(std::int64_t target) {
    if (step() >= target) return;
    advance(target - step() - 1);
    enter_stage();
    hills_.add_if_due(*engine_);
    try {
        engine_->advance(1);
    } catch (const BlowUp& blow_up) {
        if (blow_up.step < target) throw;  // an engine may already compute the forces at `target`
    }
}

StepperState Stepper::save() {
    HeldSnapshot snapshot = engine_->hold_snapshot();
    compressor_.save(snapshot.outline.modules);
    core_barostat_.save(snapshot.outline.modules);
    return {std::move(snapshot), minima_, earlier_, latest_};
}

void Stepper::restore(const StepperState& state) {
    compressor_.restore(state.engine.outline.modules);
    core_barostat_.restore(state.engine.outline.modules);
    schedule_ = Schedule(compressor_.as_taken(schedule_.stages()));

    // The saved velocities may be at the half step (leapfrog), and synchronising them needs the dynamics of the step
    // before. So that step's stage stays in force until the next step.
    const std::int64_t at = state.engine.step();
    engine_->restore_held(state.engine, dynamics_at(at, state.minima.size()));
    const bool is_at_minimum = !state.minima.empty() && state.minima.back().step == at;
    dynamics_hold_until_ = at == 0 || is_at_minimum ? at : schedule_.stage_after(at - 1).end_step;
    hills_.restore(state.engine.outline);
    input_.reset();
    minima_ = state.minima;
    earlier_ = state.earlier;
    latest_ = state.latest;
}

const ScheduledStage& Stepper::enter_stage() {
    const ScheduledStage& scheduled = schedule_.stage_after(step());
    if (step() >= dynamics_hold_until_) {
        engine_->set_dynamics(scheduled.stage.dynamics);
        dynamics_hold_until_ = scheduled.end_step;
        if (step() > 0) remove_leftover_com_motion(schedule_.stage_after(step() - 1), scheduled);
        forget_inertia(scheduled);
    }
    return scheduled;
}

/// Brownian dynamics uses the velocities to carry one step's noise into the next, so it must not inherit true ones.
void Stepper::forget_inertia(const ScheduledStage& now) {
    const auto is_brownian = [](const ScheduledStage& each) {
        return each.stage.dynamics.integrator == Integrator::brownian;
    };
    if (is_brownian(now) && (step() == 0 || !is_brownian(schedule_.stage_after(step() - 1))))
        engine_->scale_velocities(0, {});
}

void Stepper::remove_leftover_com_motion(const ScheduledStage& before, const ScheduledStage& now) {
    const bool is_released = (balance_.held_axes(before.stage.dynamics) & ~balance_.held_axes(now.stage.dynamics)) != 0;
    if (now.has_langevin_bath() || !(before.has_langevin_bath() || is_released)) return;
    const Directions conserved = balance_.conserved_directions(now.stage.dynamics);
    if (!conserved.empty()) engine_->scale_velocities(1, -1 * conserved.part_of(engine_->centre_velocity()));
}

void Stepper::take_segment(std::int64_t target, const std::optional<Rows>& rows) {
    const ScheduledStage& scheduled = enter_stage();
    if (scheduled.stage.rescaling) look_for_flow(scheduled);
    hills_.add_if_due(*engine_);
    if (scheduled.stage.is_compressing()) return compress(scheduled);
    const std::int64_t next_growth = CoreBarostat::next_step(scheduled, step());
    if (next_growth == step()) return core_barostat_.take_step(*engine_, scheduled);

    const std::int64_t steps =
        std::min({target, scheduled.end_step, next_minimization(), hills_.next_step(step()), next_growth}) - step();
    const auto take_row = [&](const MeasuredStep& reading) {
        rows->take(thermo_of(checked(reading)));
        if (scheduled.stage.barostat) look_at_widths(reading.step, reading.box);
    };
    try {
        rows ? engine_->advance_and_sample(steps, {rows->every, take_row}) : engine_->advance(steps);
    } catch (const InputError& limit) {  // the engine could make no plan for the present state
        constexpr double runaway_growth = 1000;
        if (!scheduled.stage.barostat || box().volume() < runaway_growth * system_.box.volume()) throw;
        throw BoxTooWide(step(), box(), limit.what());
    }
    if (scheduled.stage.rescaling) look_for_flow(scheduled);
    if (scheduled.stage.barostat) look_at_widths(step(), box());
    minimize_if_due();
}

void Stepper::compress(const ScheduledStage& scheduled) {
    std::optional<double> kinetic;
    if (const double held = held_temperature(scheduled.stage).to; held > 0)  // a compression has no ramp
        kinetic = degrees_of_freedom_at(step() + 1) * system_.units.boltzmann * held / 2;
    if (!compressor_.take_step(*engine_, scheduled, kinetic, log_)) return;
    schedule_ = Schedule(compressor_.as_taken(schedule_.stages()));
    dynamics_hold_until_ = schedule_.stage_after(step() - 1).end_step;
}

void Stepper::look_for_flow(const ScheduledStage& scheduled) {
    const bool is_at_an_end =
        step() == scheduled.first_step || step() == std::min(scheduled.end_step, schedule_.last_step());
    const Directions free = balance_.free_directions(scheduled.stage.dynamics);
    if (has_warned_of_flow_ || free.empty() || (step() < next_look_for_flow_ && !is_at_an_end)) return;
    next_look_for_flow_ = step() + std::min(step() - scheduled.first_step, never - step());

    const Vec3 flow = free.part_of(engine_->centre_velocity());
    const double share = balance_.total_mass() * dot(flow, flow) / 2 / read().sums.kinetic;
    has_warned_of_flow_ = share > 0.05;
    if (!has_warned_of_flow_) return;
    log_(fmt::format(
        "warning: at step {} a flow of the whole system has {:.0f}% of the kinetic energy. Rescaling leaves it "
        "alone, and the reported temperature and pressure count it; remove_drift_every would take it out",
        step(), 100 * std::min(share, 1.0)));
}

void Stepper::look_at_widths(std::int64_t at, const Box& cell) {
    constexpr double ample_room = 1.05;
    const double cutoff = system_.force_field.range();
    if (cell.narrowest_period() >= ample_room * 2 * cutoff || std::exchange(has_warned_of_widths_, true)) return;
    log_("warning: the run will stop if the barostat takes the box under twice the cutoff: " +
         describe_narrow_box(at, cell, cutoff));
}

std::int64_t Stepper::next_minimization() const {
    return minima_.size() < schedule_.minimizations().size() ? schedule_.minimizations()[minima_.size()].step : never;
}

void Stepper::minimize_from(State state) {
    const ScheduledMinimization& next = schedule_.minimizations()[minima_.size()];
    input_ = std::move(state);
    if (!system_.topology.restraint_sets.empty()) engine_->set_dynamics(next.dynamics);
    dynamics_hold_until_ = step();
    minima_.push_back(minimize(*engine_, system_, next.goal, *input_, log_, watch_));
    input_.reset();
}

void Stepper::minimize_if_due() {
    while (next_minimization() == step()) minimize_from(engine_->state());
}

Thermo Stepper::thermo() {
    return thermo_of(read());
}

Thermo Stepper::thermo_of(const MeasuredStep& reading) {
    const auto& [at, cell, sums] = reading;
    Thermo row;
    row.step = at;
    row.time = schedule_.time_at(at);
    row.kinetic = sums.midstep_kinetic(midstep_dt(at));
    row.temperature = temperature_of(reading);
    row.potential = terms_.total(sums, cell);
    row.rotational = sums.rotational;
    row.total = row.potential + row.kinetic + row.rotational;
    row.collisions = sums.collisions;
    row.terms = by_name(terms_.list(sums, cell));
    if (cell.has_cell()) {
        row.volume = cell.volume();
        row.density = system_.units.density * balance_.total_mass() / row.volume;
        row.packing = core_volume_ / row.volume;
        row.box_lengths = {norm(cell.vectors[0]), norm(cell.vectors[1]), norm(cell.vectors[2])};
        row.pressure = system_.units.pressure * (2 * sums.kinetic + trace(whole_virial(reading))) /
                       (system_.dimensions * row.volume);
    }
    return row;
}

Mat3 Stepper::pressure_tensor() {
    if (!box().has_cell()) return {};
    Mat3 tensor = whole_virial(read());
    const Mat3 kinetic = analysis().kinetic_tensor();
    for (std::size_t row = 0; row < 3; ++row) {
        tensor[row] = system_.units.pressure / box().volume() * (kinetic[row] + tensor[row]);
    }
    return tensor;
}

double Stepper::temperature() {
    return temperature_of(read());
}

double Stepper::temperature_of(const MeasuredStep& reading) const {
    const double freedoms = degrees_of_freedom_at(reading.step);
    const double kinetic = reading.sums.midstep_kinetic(midstep_dt(reading.step));
    return freedoms > 0 ? 2 * kinetic / (freedoms * system_.units.boltzmann) : 0;
}

Mat3 Stepper::stress_without_collisions() {
    Mat3 tensor = virial_without_collisions(read());
    const Mat3 kinetic = analysis().kinetic_tensor();
    for (std::size_t row = 0; row < 3; ++row) tensor[row] += kinetic[row];
    return tensor;
}

Energy Stepper::energy() {
    const Measurement sums = read().sums;
    return {by_name(terms_.list(sums, box())), terms_.total(sums, box()), as_tensor(sums.virial)};
}

std::vector<std::string> Stepper::term_names() const {
    std::vector<std::string> names;
    for (const Term& term : terms_.list({}, box())) names.push_back(term.name);
    return names;
}

MeasuredStep Stepper::read() {
    return checked({step(), box(), engine_->measure()});
}

double Stepper::midstep_dt(std::int64_t at) const {
    if (at == 0) return 0;
    const ScheduledStage& scheduled = schedule_.stage_after(at - 1);
    const Dynamics& dynamics = scheduled.stage.dynamics;
    const bool is_leapfrog = scheduled.stage.rescaling || dynamics.integrator == Integrator::brownian ||
                             (scheduled.has_langevin_bath() && has_topology_);
    return is_leapfrog ? dynamics.inertial_dt() : 0;
}

Mat3 Stepper::virial_without_collisions(const MeasuredStep& reading) const {
    const auto& [at, cell, sums] = reading;
    Mat3 virial = terms_.virial_of_centres(sums, cell);
    for (int axis = 0; axis < system_.dimensions; ++axis)
        virial[axis] += std::pow(midstep_dt(at) / 2, 2) * sums.centre_forces[axis] - sums.constraint_group_motion[axis];
    return virial;
}

Mat3 Stepper::whole_virial(const MeasuredStep& reading) {
    const double now = schedule_.time_at(reading.step);
    if (now > latest_.time) earlier_ = std::exchange(latest_, {now, reading.sums.impulse_virial});
    const double span = latest_.time - earlier_.time;

    Mat3 virial = virial_without_collisions(reading);
    for (int axis = 0; axis < system_.dimensions && span > 0; ++axis)
        virial[axis] += (latest_.impulse_virial[axis] - earlier_.impulse_virial[axis]) / span;
    return virial;
}

}  // namespace quadrel::md

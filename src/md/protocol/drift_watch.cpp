#include "md/protocol/drift_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace quadrel::md {

namespace {

/// The energy drift that is tolerated, as a share of the kinetic energy. In a liquid or a solid about half of a drift
/// goes into the potential energy, so this much changes the temperature by about 1%.
constexpr double most_drift = 0.02;

/// The baseline is read this many steps into a stage, or after a tenth of the stage if that comes first. The energy
/// shifts once while a lattice melts or a minimum warms up, and that is no drift. A stage with fewer steps than this is
/// not watched.
constexpr std::int64_t settling_steps = 100;

constexpr std::int64_t least_steps_between_readings = 250;

/// True for NVE with Verlet's method. Euler's method gains energy by its nature, and is only chosen to show that. A
/// restraint whose stiffness ramps does work.
bool should_conserve_energy(const Stage& stage) {
    return !stage.minimize && !stage.dynamics.thermostat && !stage.rescaling && !stage.barostat && !stage.compression &&
           !stage.ramps_a_stiffness() && stage.dynamics.integrator == Integrator::verlet;
}

/// The change of energy since `start` as a share of the kinetic energy, or zero if a sound run may have as much.
double drift_between(const EnergyReading& start, const EnergyReading& now, double degrees_of_freedom) {
    const double change = (now.total - now.at_cutoff.value) - (start.total - start.at_cutoff.value);
    const double kinetic = std::max(start.kinetic, now.kinetic);
    const double thermal = 2 * kinetic / degrees_of_freedom;  // kT, which is much in a system of a few atoms
    const double allowed = most_drift * kinetic + thermal + std::abs(now.ripple - start.ripple) + now.round_off +
                           4 * std::hypot(start.at_cutoff.error, now.at_cutoff.error);
    return kinetic > 0 && std::abs(change) > allowed ? change / kinetic : 0;
}

}  // namespace

DriftWatch::DriftWatch(const std::vector<Stage>& stages, Stepper& stepper, std::vector<EnergyBaseline>& baselines,
                       Log log)
    : stepper_(stepper), baselines_(baselines), log_(std::move(log)) {
    const System& system = stepper.system();
    const bool may_be_driven = system.variables.are_driven() || !system.coasting_axes.empty();
    if (system.grains || !system.collisions_conserve_energy() || may_be_driven) return;
    const std::vector<ScheduledMinimization>& minimizations = stepper.schedule().minimizations();
    std::int64_t end = 0;
    for (std::size_t index = 0; index < stages.size(); ++index) {
        const Stage& stage = stages[index];
        const std::int64_t start = std::exchange(end, end + stage.steps);
        if (!should_conserve_energy(stage) || stage.steps < settling_steps) continue;
        const std::int64_t settling = std::min(settling_steps, stage.steps / 10);

        // The stepper minimises as soon as it reaches a minimisation's step, so the energy at that step is already the
        // minimum's. The last reading is then one step earlier.
        const bool ends_in_minimum = std::ranges::count(minimizations, end, &ScheduledMinimization::step) > 0;

        // Where momentum is conserved, only the first removal of centre-of-mass motion takes any energy, and that does
        // not matter if it comes by the baseline's step.
        const bool may_lose_energy = stage.remove_drift_every > (system.conserves_momentum() ? settling : 0);
        stages_.push_back(
            {index + 1, stage.dynamics.dt, start + settling, ends_in_minimum ? end - 1 : end, may_lose_energy});
    }
    if (!stages_.empty() && jumps_at_cutoff(system.force_field)) cutoff_sample_.emplace(system);
}

void DriftWatch::look() {
    const std::int64_t step = stepper_.step();
    if (const std::int64_t saved = planned_last_step_ - stepper_.schedule().last_step(); saved > 0) {
        planned_last_step_ -= saved;
        for (Watched& stage : stages_) {
            for (std::int64_t* planned : {&stage.baseline_step, &stage.last_step})
                *planned = brought_forward(*planned, step, saved);
        }
        next_step_ = step;
    }
    if (step < next_step_) return;
    for (const Watched& stage : stages_) {
        if (step < stage.baseline_step || step > stage.last_step) continue;
        const auto baseline = std::ranges::find(baselines_, stage.number, &EnergyBaseline::stage);
        if (baseline == baselines_.end()) {
            EnergyReading reading = read(stage);
            reading.at_cutoff = read_cutoff_energy();
            // A reading that is not finite is dropped: the run is blowing up, and JSON could not hold the numbers.
            if (std::isfinite(reading.total + reading.ripple + reading.at_cutoff.error))
                baselines_.push_back({stage.number, reading});
        } else if (step == next_step_) {  // a reading is due; the mere start of a leg is not compared
            compare(stage, *baseline);
        }
    }
    next_step_ = step_of_next_reading();
}

std::int64_t DriftWatch::step_of_next_reading() const {
    const std::int64_t step = stepper_.step();
    const auto stage = std::ranges::find_if(stages_, [&](const Watched& each) { return each.last_step > step; });
    if (stage == stages_.end()) return never;
    if (step < stage->baseline_step) return stage->baseline_step;

    // There are up to four readings for each doubling of the age. They fall on the same steps wherever the run was
    // stopped and resumed.
    const std::int64_t age = step - stage->baseline_step;
    const auto quarter = static_cast<std::uint64_t>(age / 4 / least_steps_between_readings);
    const auto spacings = static_cast<std::int64_t>(std::max<std::uint64_t>(1, std::bit_floor(quarter)));
    return stage->baseline_step + std::min(next_multiple(age, spacings * least_steps_between_readings),
                                           stage->last_step - stage->baseline_step);
}

EnergyReading DriftWatch::read(const Watched& stage) {
    constexpr double relative_round_off = 1e-5;  // of sums in mixed precision, with a wide margin
    const Measurement sums = stepper_.engine().measure();
    return {stepper_.step(),
            sums.potential() + sums.kinetic + sums.rotational,
            sums.kinetic,
            sums.midstep_kinetic(stage.dt) - sums.kinetic,
            relative_round_off * sums.potential_size(),
            {}};
}

CutoffEnergy DriftWatch::read_cutoff_energy() {
    if (!cutoff_sample_) return {};
    return cutoff_sample_->energy(stepper_.box(), stepper_.engine().hold_positions().read);
}

void DriftWatch::compare(const Watched& stage, EnergyBaseline& baseline) {
    // After the first warning, only the stage's end brings another, with the whole drift.
    if (baseline.has_warned && stepper_.step() != stage.last_step) return;

    // The energy at the cutoff costs far more than the rest, so it is taken as unchanged unless that shows a drift.
    EnergyReading now = read(stage);
    now.at_cutoff = baseline.reading.at_cutoff;
    if (drift_between(baseline.reading, now, stepper_.degrees_of_freedom()) == 0) return;
    now.at_cutoff = read_cutoff_energy();
    const double drift = drift_between(baseline.reading, now, stepper_.degrees_of_freedom());
    if (drift == 0 || (drift < 0 && stage.may_lose_energy)) return;

    baseline.has_warned = true;
    log_(fmt::format(
        "warning: the energy drifts in stage {}, which should conserve it: from step {} to step {} the total has {} by "
        "{:.1f}% of the kinetic energy. Shorten dt, which is {}",
        stage.number, baseline.reading.step, now.step, drift > 0 ? "risen" : "fallen", 100 * std::abs(drift),
        stage.dt));
}

}  // namespace quadrel::md

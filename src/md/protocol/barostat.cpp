#include "md/protocol/barostat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/protocol/step_bits.hpp"

namespace quadrel::md {

namespace {

constexpr std::int64_t default_interval = 100;
/// The cap on the change in ln V of one trial.
constexpr double largest_move = 0.03;

/// The share of accepted trials that tuning aims for. It is under a half because, far from the target pressure, every
/// second trial goes the right way and is accepted; the moves then grow, and the volume relaxes quickly.
constexpr double wanted_acceptance = 0.4;

/// The warning comes when the box is less than this many times as wide as it has to be.
constexpr double ample_room = 1.05;

/// The number of points that a scaling of the box moves. A constraint group moves as one, by its centre of mass.
double count_particles(const System& system) {
    auto particles = std::ranges::count_if(system.masses, [](double mass) { return mass > 0; });
    for (const kernels::ConstraintGroup& constraint_group : find_constraint_groups(system))
        particles -= kernels::member_count(constraint_group.shape) - 1;
    return static_cast<double>(particles);
}

Vec3 exponential(Vec3 v) {
    return {std::exp(v.x), std::exp(v.y), std::exp(v.z)};
}

}  // namespace

std::int64_t barostat_interval(const ScheduledStage& scheduled) {
    const std::optional<Barostat>& bath = scheduled.stage.barostat;
    return bath ? scheduled.fitted(bath->every > 0 ? bath->every : default_interval) : 0;
}

MonteCarloBarostat::MonteCarloBarostat(const System& system, Log log)
    : system_(system), log_(std::move(log)), particles_(count_particles(system)), range_(system.force_field.range()) {
    state_.reaches.fill(std::min(largest_move, 0.3 / std::sqrt(particles_)));  // about right for water
}

void MonteCarloBarostat::try_move(Engine& engine, const EnergyTerms& terms, const Stage& stage) {
    const Barostat& bath = *stage.barostat;
    StepBits bits(stage.dynamics.seed, kernels::NOISE_FOR_BAROSTAT, engine.step());
    std::uniform_real_distribution uniform;
    const Mode mode = !bath.semi_isotropic ? all_axes : uniform(bits) < 0.5 ? plane : height;
    const Mat3 shares{Vec3{1, 1, 1} / 3, Vec3{0.5, 0.5, 0}, Vec3{0, 0, 1}};  // of the change in ln V, by mode and axis
    const double change = state_.reaches[mode] * (2 * uniform(bits) - 1);
    const Vec3 strain = change * shares[mode];
    check_room(engine.box(), exponential(strain), engine.step());

    const auto energy_slope = [&] {
        const Mat3 virial = terms.virial_of_centres(engine.measure(), engine.box());
        return -dot(strain, {virial[0].x, virial[1].y, virial[2].z});
    };
    const double volume = engine.box().volume();
    const double slope_before = energy_slope();
    engine.scale_box(exponential(strain));
    const double work =
        0.5 * (slope_before + energy_slope()) + bath.pressure / system_.units.pressure * volume * std::expm1(change);

    // The Metropolis test. The statistical weight of ln V is V^(N + 1) exp(-(U + P V) / kT).
    const double kt = system_.units.boltzmann * bath.temperature;
    const bool is_accepted = work < kt * ((particles_ + 1) * change - std::log1p(-uniform(bits)));
    if (!is_accepted) engine.scale_box(exponential(-1 * strain));
    tune(mode, is_accepted);
}

// Grows the move size after an accepted trial and shrinks it after a rejected one. Tuning upsets detailed balance, so
// its gain fades as the trials add up.
void MonteCarloBarostat::tune(Mode mode, bool was_accepted) {
    state_.accepted += was_accepted ? 1 : 0;
    const double gain = std::pow(static_cast<double>(++state_.trials[mode]), -0.6);
    double& reach = state_.reaches[mode];
    reach = std::min(largest_move, reach * std::exp(gain * ((was_accepted ? 1 : 0) - wanted_acceptance)));
}

void MonteCarloBarostat::check_room(const Box& box, Vec3 factors, std::int64_t step) {
    const auto describe = [&] {
        const Vec3 widths = box.widths();
        return fmt::format(
            "at step {} its widths between opposite faces are {:.6g}, {:.6g} and {:.6g}, and the cutoff is {:.6g}. "
            "Use a larger system or a shorter cutoff",
            step, widths.x, widths.y, widths.z, range_);
    };
    if (box.narrowest_period() < ample_room * 2 * range_ && !std::exchange(has_warned_, true)) {
        log_("warning: the run will stop if the barostat takes the box under twice the cutoff: " + describe());
    }
    Box trial = box;
    for (Vec3& vector : trial.vectors) vector = {factors.x * vector.x, factors.y * vector.y, factors.z * vector.z};
    if (trial.narrowest_period() < 2 * range_) {
        throw BoxTooNarrow("the barostat would take the box under twice the cutoff: " + describe());
    }
}

}  // namespace quadrel::md

#include "md/protocol/rescaling.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "md/protocol/step_bits.hpp"

namespace quadrel::md {

namespace {

// Each rescaling costs about a step, to measure the kinetic energy.
constexpr double rescalings_per_time = 5;
constexpr double longest_interval = 100;

}  // namespace

std::int64_t rescaling_interval(const ScheduledStage& scheduled) {
    const Stage& stage = scheduled.stage;
    if (!stage.rescaling) return 0;
    const double steps = std::round(stage.rescaling->time / (rescalings_per_time * stage.dynamics.dt));
    return scheduled.fitted(std::llround(std::clamp(steps, 1.0, longest_interval)));
}

double rescaling_factor(const ScheduledStage& scheduled, std::int64_t step, double kinetic, double boltzmann,
                        double degrees_of_freedom) {
    if (degrees_of_freedom < 1) return 1;

    const Stage& stage = scheduled.stage;
    const double interval = static_cast<double>(rescaling_interval(scheduled)) * stage.dynamics.dt;
    const double memory = std::exp(-interval / stage.rescaling->time);
    const double noise = (1 - memory) * 0.5 * boltzmann * stage.rescaling->temperature / kinetic;

    // The factor is the change in length of the vector of all velocities under a Langevin step. One degree of freedom
    // lies along that vector and gets normal noise; the others lie across it, and their squares sum to a chi-squared.
    StepBits bits(stage.dynamics.seed, kernels::NOISE_FOR_RESCALING, step);
    const double along = std::sqrt(memory) + std::sqrt(noise) * std::normal_distribution()(bits);
    const double across = degrees_of_freedom > 1 ? std::chi_squared_distribution(degrees_of_freedom - 1)(bits) : 0;
    return std::copysign(std::sqrt(along * along + noise * across), along);
}

}  // namespace quadrel::md

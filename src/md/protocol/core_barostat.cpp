#include "md/protocol/core_barostat.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "md/physics/integrate/barostat.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {
namespace {

constexpr const char* impulses_name = "core_barostat/impulses";

/// How the volume answers the force. It depends on the settings alone, since a mobility that changed with the volume
/// would shift the distribution.
struct Response {
    double mobility;     ///< the step of ln V under a force of kT
    double most_growth;  ///< of the cores in one step
    double stiffness;    ///< V B / kT at the pressure that is asked for, with the bulk modulus B
    double impulse;      ///< what one collision adds to the force, in kT
};

/// V B / kT for hard cores whose compressibility factor is `z`, roughly.
double stiffness_at(const System& system, double z) {
    return static_cast<double>(system.size()) * z * (1 + z / system.dimensions);
}

Response response_of(const System& system, const CoreSizes& sizes, double pressure, double kt, double dt,
                     double interval) {
    // Z = P V / (N kT) is within a third of 1 + 2 P v / kT from the gas to close packing, where v is the mean volume of
    // a core.
    const auto atoms = static_cast<double>(system.size());
    const double stiffness = stiffness_at(system, 1 + 2 * pressure / kt * sizes.volume / atoms);

    // Cores that swell about as fast as they move would heat the fluid, so the noise keeps to a fifth of that limit.
    const double speed = std::sqrt(kt * atoms / sizes.mass);
    const double crossing_time = sizes.largest_diameter / speed;
    const double most_growth = std::min(sizes.most_growth, 0.5 * dt / crossing_time);
    const double noise = system.dimensions * most_growth / 5;

    // The volume relaxes over 20 intervals or more, and takes longer than the stress does.
    const double share = std::min(1.0 / 20, interval / (5 * crossing_time));
    return {std::min(share / stiffness, noise * noise / 2), most_growth, stiffness,
            2 * crossing_time / (system.dimensions * interval)};
}

}  // namespace

std::int64_t CoreBarostat::next_step(const ScheduledStage& scheduled, std::int64_t step) {
    if (!scheduled.stage.has_core_barostat()) return never;
    const std::int64_t age = step - scheduled.first_step;
    return scheduled.first_step + (age == 0 ? 0 : next_multiple(age - 1, scheduled.stage.barostat->every));
}

void CoreBarostat::take_step(Engine& engine, const ScheduledStage& scheduled) {
    const std::int64_t step = engine.step();
    const double impulses = trace(engine.measure().impulse_virial);
    const std::optional<double> earlier = std::exchange(impulses_, impulses);
    if (!earlier || step == scheduled.first_step) return engine.advance(1);

    const Barostat& bath = scheduled.stage.barostat.value();
    const Dynamics& dynamics = scheduled.stage.dynamics;
    const auto now = [&](Ramp ramp) { return kernels::value_at(on_clock(ramp, dynamics, std::identity{}), step); };
    const double kt = system_.units.boltzmann * now(bath.temperature);
    const double pressure = now(bath.pressure) / system_.units.pressure;
    if (!sizes_) {
        sizes_ = {system_.core_volume(), std::reduce(system_.masses.begin(), system_.masses.end()),
                  system_.largest_diameter(), most_core_growth(system_)};
    }
    const double interval = static_cast<double>(bath.every) * dynamics.dt;
    const auto [mobility, most_growth, stiffness, impulse] =
        response_of(system_, *sizes_, pressure, kt, dynamics.dt, interval);

    const auto atoms = static_cast<double>(system_.size());
    const double push = atoms + 1 + (impulses - *earlier) / (interval * system_.dimensions * kt);
    const double noise = kernels::normal_noise(dynamics.seed, kernels::NOISE_FOR_BAROSTAT, step, 0).x;
    const double load = pressure * engine.box().volume() / kt;
    const double force = push - load;

    // Far from equilibrium that mobility would take very long. So what the force has beyond five times its standard
    // deviation in equilibrium, from the volume and from the count of collisions, moves the volume far more.
    const double ordinary = 5 * std::sqrt(stiffness + impulse * std::max(0.0, std::max(push, load) - atoms));
    const double beyond = force - std::clamp(force, -ordinary, ordinary);
    const double change =
        mobility * force + std::sqrt(2 * mobility) * noise + beyond / (4 * stiffness_at(system_, push / atoms));

    // Like a compression, it takes no more than a fifth of the room that is left before a jam, which is 1 / Z.
    const double factor =
        std::exp(std::clamp(-change / system_.dimensions, -most_growth, std::min(most_growth, 0.2 * atoms / push)));
    if (engine.box().narrowest_period() <= 2 * factor * sizes_->largest_diameter)
        throw BoxTooNarrow("the barostat", step, engine.box(), sizes_->largest_diameter);
    engine.squeeze(factor);
}

void CoreBarostat::save(ModuleStates& states) const {
    if (impulses_) states[impulses_name] = {*impulses_};
}

void CoreBarostat::restore(const ModuleStates& states) {
    const auto saved = saved_numbers<1>(states, impulses_name);
    impulses_ = saved ? std::optional(saved->front()) : std::nullopt;
}

}  // namespace quadrel::md

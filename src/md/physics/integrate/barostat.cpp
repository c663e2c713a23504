#include "md/physics/integrate/barostat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

constexpr const char* moves_name = "barostat/largest_moves";
constexpr const char* trials_name = "barostat/trials";
constexpr const char* accepted_name = "barostat/accepted";

/// The number of points that a scaling of the box moves. A constraint group moves as one, by its centre of mass.
double count_particles(const System& system) {
    auto particles = std::ranges::count_if(system.masses, [](double mass) { return mass > 0; });
    if (system.topology.constraints.empty()) return static_cast<double>(particles);
    for (const kernels::ConstraintGroup& constraint_group : find_constraint_groups(system))
        particles -= kernels::member_count(constraint_group.shape) - 1;
    return static_cast<double>(particles);
}

}  // namespace

kernels::BarostatParams barostat_at_rest(const System& system) {
    kernels::BarostatParams params{};
    params.particles = count_particles(system);
    params.least_width = 2 * system.force_field.range();
    params.tail_virial = tail_correction(system).virial * system.box.volume() / 3;
    return params;
}

kernels::BarostatParams with_dynamics(kernels::BarostatParams params, const Dynamics& dynamics, const Units& units) {
    const Barostat bath = dynamics.updates.barostat.value_or(Barostat{});
    params.trials = {dynamics.updates.first_step, bath.every};
    params.pressure = bath.pressure / units.pressure;
    params.kt = units.boltzmann * bath.temperature;
    params.seed = dynamics.seed;
    params.is_semi_isotropic = bath.semi_isotropic ? 1 : 0;
    return params;
}

kernels::BarostatTuning saved_tuning(const kernels::BarostatParams& params, const ModuleStates& states) {
    kernels::BarostatTuning tuning{};
    if (!states.contains(moves_name)) {
        // This size is about right for water.
        std::ranges::fill(tuning.largest_moves, std::min(LARGEST_VOLUME_MOVE, 0.3 / std::sqrt(params.particles)));
        return tuning;
    }
    std::ranges::copy(states.at(moves_name), tuning.largest_moves);
    std::ranges::copy(states.at(trials_name), tuning.trials);
    tuning.accepted = states.at(accepted_name).front();
    tuning.earliest_step = states.at(earliest_trial_name).front();
    return tuning;
}

void save_tuning(const kernels::BarostatTuning& tuning, ModuleStates& states) {
    if (std::ranges::count(tuning.trials, 0.0) == kernels::MOVE_KINDS) return;  // it is still the first tuning
    states[moves_name].assign(std::begin(tuning.largest_moves), std::end(tuning.largest_moves));
    states[trials_name].assign(std::begin(tuning.trials), std::end(tuning.trials));
    states[accepted_name] = {tuning.accepted};
    states[earliest_trial_name] = {tuning.earliest_step};
}

bool has_sound_tuning(const ModuleStates& states) {
    const auto holds = [&](const char* name, std::size_t count, double most) {
        const auto is_in_range = [&](double number) { return number >= 0 && number <= most; };
        return states.contains(name) && states.at(name).size() == count &&
               std::ranges::all_of(states.at(name), is_in_range);
    };
    constexpr double most_trials = 0x1p62;
    return !(states.contains(moves_name) || states.contains(trials_name) || states.contains(accepted_name)) ||
           (holds(moves_name, kernels::MOVE_KINDS, LARGEST_VOLUME_MOVE) &&
            holds(trials_name, kernels::MOVE_KINDS, most_trials) && holds(accepted_name, 1, most_trials) &&
            holds(earliest_trial_name, 1, most_trials));
}

BoxTooNarrow::BoxTooNarrow(std::int64_t step, const Box& box, double cutoff)
    : StateError("the barostat would take the box under twice the cutoff: " + describe_narrow_box(step, box, cutoff)) {}

BoxTooWide::BoxTooWide(std::int64_t step, const Box& box, std::string_view limit)
    : RunError(fmt::format("the box grows without bound: by step {} the barostat has taken its volume to {:.3g}. A gas "
                           "needs a `pressure` above 0. The limit that it met: {}",
                           step, box.volume(), limit)) {}

std::string describe_narrow_box(std::int64_t step, const Box& box, double cutoff) {
    const Vec3 widths = box.widths();
    return fmt::format(
        "at step {} its widths between opposite faces are {:.6g}, {:.6g} and {:.6g}, and the cutoff is {:.6g}. "
        "Use a larger system or a shorter cutoff",
        step, widths.x, widths.y, widths.z, cutoff);
}

}  // namespace quadrel::md

#include "md/physics/integrate/barostat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

/// The number of points that a scaling of the box moves. A constraint group or a network moves as one, by its centre of
/// mass.
double count_particles(const System& system) {
    auto particles = std::ranges::count_if(system.masses, [](double mass) { return mass > 0; });
    if (system.topology.constraints.empty()) return static_cast<double>(particles);
    for (const kernels::ConstraintGroup& constraint_group : find_constraint_groups(system))
        particles -= kernels::member_count(constraint_group.shape) - 1;
    for (const ConstraintNetwork& network : find_constraint_networks(system))
        particles -= std::ssize(network.atoms) - 1;
    return static_cast<double>(particles);
}

kernels::BoxMove move_along(Axes axes) {
    using namespace kernels;
    const int count = std::popcount(axes);
    const int lone_kind = axes == x_axis ? MOVE_X : axes == y_axis ? MOVE_Y : MOVE_Z;
    return {along(axes, Vec3{1, 1, 1} / count), count == 3 ? MOVE_ALL_AXES : count == 2 ? MOVE_PLANE : lone_kind};
}

}  // namespace

std::vector<Axes> coupled_axes(const Barostat& barostat) {
    std::vector<Axes> groups{x_axis, y_axis, z_axis};
    if (barostat.coupling == Coupling::isotropic) groups = {all_axes};
    if (barostat.coupling == Coupling::semi_isotropic) groups = {x_axis | y_axis, z_axis};
    for (Axes& group : groups) group &= barostat.axes;
    std::erase(groups, Axes{0});
    return groups;
}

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
    const auto as_energy_density = [&](double pressure) { return pressure / units.pressure; };
    params.pressure = on_clock(bath.pressure, dynamics, as_energy_density);
    params.surface_tension = on_clock(bath.surface_tension, dynamics, as_energy_density);
    params.kt = on_clock(bath.temperature, dynamics, [&](double temperature) { return units.boltzmann * temperature; });
    params.seed = dynamics.seed;
    params.move_count = 0;
    for (const Axes coupled : coupled_axes(bath)) params.moves[params.move_count++] = move_along(coupled);
    return params;
}

kernels::BarostatTuning saved_tuning(const kernels::BarostatParams& params, const ModuleStates& states) {
    kernels::BarostatTuning tuning{};
    // This size is about right for water.
    std::ranges::fill(tuning.largest_moves, std::min(LARGEST_VOLUME_MOVE, 0.3 / std::sqrt(params.particles)));
    if (!states.contains(moves_name)) return tuning;

    // The saved arrays may end before the last kinds of move, which then keep their first size.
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
    const auto holds = [&](const char* name, std::size_t most_count, double most) {
        const auto is_in_range = [&](double number) { return number >= 0 && number <= most; };
        return states.contains(name) && !states.at(name).empty() && states.at(name).size() <= most_count &&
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

BoxTooNarrow::BoxTooNarrow(std::string_view cause, std::int64_t step, const Box& box, double range)
    : StateError(fmt::format("{} would take the box under twice the range of the cores and forces, which is {:.6g}: at "
                             "step {} its narrowest width is {:.6g}. Use a larger system",
                             cause, range, step, box.narrowest_period())) {}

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

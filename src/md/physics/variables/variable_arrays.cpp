#include "md/physics/variables/variable_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/physics/variables/hills.hpp"

namespace quadrel::md {

static_assert(max_variables == kernels::MOST_VARIABLES && max_biases == kernels::MOST_BIASES &&
              samples_kept == kernels::SAMPLES_KEPT);

kernels::HarmonicParams harmonic_params(const Variables& variables, const HarmonicBias& bias) {
    return {bias.stiffness,
            bias.flat_bottom,
            {bias.centre.from, bias.centre.to, bias.first_step, bias.moving_steps},
            static_cast<std::uint32_t>(bias.variable),
            variables.list[bias.variable].is_periodic() ? 1U : 0U,
            bias.purpose == HarmonicBias::Purpose::pulling ? 1U : 0U};
}

double bias_in_state(const Variables& variables, std::size_t state, std::span<const double> values) {
    double energy = 0;
    for (const HarmonicBias& bias : variables.biases) {
        if (bias.states.empty()) continue;
        kernels::HarmonicParams params = harmonic_params(variables, bias);
        params.stiffness = bias.states[state].stiffness;
        params.centre = {bias.states[state].centre, bias.states[state].centre, 0, 0};
        energy += kernels::harmonic_bias(params, 0, values[bias.variable]).energy;
    }
    return energy;
}

VariableArrays::VariableArrays(const System& system) : hills(no_hills(system.variables)) {
    const Variables& variables = system.variables;
    table.sample_every = variables.sample_every;
    for (const CollectiveVariable& variable : variables.list) {
        names_and_units_.emplace_back(variable.name, variable.unit());
        table.variables[table.variable_count] = {static_cast<int>(variable.kind), table.group_count, variable.axes, 0,
                                                 0};
        for (const std::vector<std::uint32_t>& ids : variable.groups) add_group(system, variable, ids);
        ++table.variable_count;
    }
    for (const HarmonicBias& bias : variables.biases) {
        table.biases[table.bias_count++] = harmonic_params(variables, bias);
        table.variables[bias.variable].is_biased |= bias.stiffness > 0 ? 1 : 0;
    }
    if (variables.metadynamics) {
        table.hill_dimensions = variables.metadynamics->dimensions.size();
        std::ranges::copy(hill_axes(variables), table.hill_axes);
        for (const kernels::HillAxis& axis : table.hill_axes) table.variables[axis.variable].is_biased = 1;
    }
    state.step = -1;
    samples.resize(samples_kept * (variables.list.size() + kernels::READING_EXTRAS));
}

/// Atoms weigh by their masses. They count alike in an RMSD, and in a group that has no mass, such as frozen atoms.
void VariableArrays::add_group(const System& system, const CollectiveVariable& variable,
                               const std::vector<std::uint32_t>& ids) {
    const double share = 1 / static_cast<double>(ids.size());
    double mass = 0;
    for (const std::uint32_t id : ids) mass += system.masses[id];
    Vec3 mean_reference;
    for (const Vec3& position : variable.reference) mean_reference += share * position;

    const bool is_rmsd = variable.kind == VariableKind::rmsd;
    for (std::size_t k = 0; k < ids.size(); ++k) {
        const Vec3 reference = is_rmsd ? variable.reference[k] - mean_reference : Vec3{};
        const double weight = is_rmsd || mass == 0 ? share : system.masses[ids[k]] / mass;
        members.push_back({weight, reference, ids[k], table.group_count});
        table.variables[table.variable_count].reference_squares += share * dot(reference, reference);
    }
    gradients.push_back({{}, 0, {}, {}, variable.axes, table.variable_count});
    ++table.group_count;
}

void VariableArrays::evaluate(const Box& box, const std::vector<Vec3>& positions, std::int64_t step) {
    std::vector<kernels::GroupMoments> moments(table.group_count);
    for (const kernels::GroupMember& member : members)
        kernels::add_to_moments(&moments[member.group], member, positions[member.id]);
    kernels::evaluate_variables(&table, hills.data(), kernels::make_lattice(box.vectors, Images(box).to_fractions()),
                                step, moments.data(), gradients.data(), &state, samples.data());
}

std::vector<Observation> VariableArrays::observations_after(std::int64_t step) const {
    const std::size_t width = table.variable_count + kernels::READING_EXTRAS;
    const kernels::Interval sampled{0, table.sample_every};
    std::vector<Observation> observations;
    for (step = kernels::next_step_of(sampled, step); step < state.step; step = kernels::next_step_of(sampled, step)) {
        const double* sample = &samples[kernels::sample_start(&table, step)];
        observations.push_back({step, {sample, sample + width}});
    }
    observations.push_back({state.step, {state.reading, state.reading + width}});
    return observations;
}

std::string VariableArrays::describe_fault() const {
    if (state.fault == kernels::IN_RANGE) return {};
    const auto& [name, unit] = names_and_units_[state.faulty_variable];
    const std::string subject =
        fmt::format("the variable {} is {:.6g}", quote(name), state.reading[state.faulty_variable] / unit);
    if (state.fault == kernels::OFF_THE_GRID)
        return subject + ", which is outside its `range`; widen that, or keep it within by a flat-bottom bias";
    return subject +
           ", and its groups are nearly half the box apart, where another periodic image becomes the nearest; use a "
           "larger box, or keep them closer";
}

void VariableArrays::report_fault() const {
    if (const std::string fault = describe_fault(); !fault.empty())
        throw VariableOutOfRange(fmt::format("at step {} {}", state.step, fault));
}

void VariableArrays::save(ModuleStates& states) const {
    states[work_name] = {state.work};
    if (table.hill_dimensions > 0) states[hills_name] = hills;
}

void VariableArrays::restore(const Snapshot& snapshot) {
    const ModuleStates& states = snapshot.modules;
    state = {};
    state.step = snapshot.state.step;
    if (states.contains(work_name)) state.work = states.at(work_name).front();
    hills = states.contains(hills_name) ? states.at(hills_name) : std::vector<double>(hills.size());
}

bool VariableArrays::can_restore(const ModuleStates& states) const {
    ModuleStates expected;
    save(expected);
    return std::ranges::all_of(expected, [&](const auto& entry) {
        const auto found = states.find(entry.first);
        return found != states.end() && found->second.size() == entry.second.size() &&
               std::ranges::all_of(found->second, [](double number) { return std::isfinite(number); });
    });
}

}  // namespace quadrel::md

#include "md/protocol/state_energies.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {

StateEnergies::StateEnergies(const System& system)
    : system_(system), solute_tail_(system.alchemy ? solute_tail(system) : TailCorrection{}) {}

std::vector<AlchemicalState> StateEnergies::of_alchemy(Engine& engine) const {
    return of_alchemy_since(engine.step(), engine).at(engine.step());
}

std::map<std::int64_t, std::vector<AlchemicalState>> StateEnergies::of_alchemy_since(std::int64_t after_step,
                                                                                     Engine& engine) const {
    std::map<std::int64_t, std::vector<double>> values;
    if (!system_.variables.list.empty()) {
        for (Observation& sample : engine.observe(variables_observer, after_step))
            values[sample.step] = std::move(sample.values);
    }
    std::map<std::int64_t, std::vector<AlchemicalState>> states;
    for (const Observation& sample : engine.observe(alchemy_observer, after_step)) {
        QUADREL_ASSERT(values.empty() || values.contains(sample.step));
        states[sample.step] = states_from(sample.values, values.empty() ? std::vector<double>{} : values[sample.step]);
    }
    return states;
}

std::vector<AlchemicalState> StateEnergies::states_from(const std::vector<double>& observed,
                                                        const std::vector<double>& values) const {
    const Alchemy& alchemy = *system_.alchemy;
    const double with_environment = observed[0];
    const double with_itself = observed[1];
    const double compression = system_.force_field.tail_correction ? system_.box.volume() / observed.back() : 0;
    const double tail = compression * solute_tail_.energy + solute_tail_.constant;

    // The restraint is linear in its coupling, so the state that has most of it gives its slope.
    const auto tightest = std::ranges::max_element(alchemy.states, {}, &Couplings::restraint);
    const double restraint =
        tightest->restraint > 0
            ? bias_in_state(system_.variables, tightest - alchemy.states.begin(), values) / tightest->restraint
            : 0;

    // The parts are taken from their own state's one by one, since one of them may be huge where atoms overlap.
    const Couplings& own = alchemy.couplings();
    std::vector<AlchemicalState> states;
    for (const auto& [c, v, r] : alchemy.states) {
        const double* soft_core = &observed[2 + 2 * states.size()];
        const double change = (c - own.coulomb) * (with_environment + (c + own.coulomb) * with_itself) +
                              (soft_core[0] - observed[2 + 2 * alchemy.own_state]) + (v - own.vdw) * tail +
                              (r - own.restraint) * restraint;
        states.push_back({c, v, r, change, with_environment + 2 * c * with_itself, soft_core[1] + tail, restraint});
    }
    return states;
}

std::optional<double> StateEnergies::gain_in(std::size_t other, std::size_t own, Engine& engine) const {
    const Variables& variables = system_.variables;
    if (!variables.have(HarmonicBias::Purpose::window)) return of_alchemy(engine)[other].delta_u;
    const auto is_eased = [&](const HarmonicBias& bias) { return engine.step() >= bias.moving_steps; };
    if (!std::ranges::all_of(variables.biases, is_eased)) return {};
    const std::vector<double> values = engine.observe(variables_observer, engine.step()).back().values;
    return bias_in_state(variables, other, values) - bias_in_state(variables, own, values);
}

}  // namespace quadrel::md

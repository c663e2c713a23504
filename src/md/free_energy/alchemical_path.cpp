#include "md/free_energy/alchemical_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/output_file.hpp"
#include "base/result_names.hpp"
#include "md/output/sample_columns.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {
namespace {

/// For each row, the state's term in the trapezoidal rule along the path: the energy's derivative by each coupling,
/// times half of what that coupling changes from the state before to the one after.
std::vector<double> terms_of_integral(const SampleRows& rows, const System& system, std::size_t state) {
    const std::vector<Couplings>& states = system.alchemy->states;
    const Couplings& before = states[state == 0 ? 0 : state - 1];
    const Couplings& after = states[std::min(state + 1, states.size() - 1)];
    std::vector<double> terms(rows.size());
    for (const CouplingColumn& coupling : couplings_of(system)) {
        const std::span<const double> derivatives = rows[coupling.column()];
        for (std::size_t row = 0; row < terms.size(); ++row)
            terms[row] += derivatives[row] * (after.*coupling.value - before.*coupling.value) / 2;
    }
    return terms;
}

Figure mean_of_independent(const std::vector<double>& series, const std::vector<std::size_t>& kept) {
    const auto count = static_cast<double>(kept.size());
    double mean = 0;
    for (const std::size_t row : kept) mean += series[row] / count;
    double squares = 0;
    for (const std::size_t row : kept) squares += std::pow(series[row] - mean, 2);
    return {mean, std::sqrt(squares / count / std::max(1.0, count - 1))};
}

std::string state_between(const System& system, std::size_t lower) {
    std::vector<std::string> parts;
    const std::vector<Couplings>& states = system.alchemy->states;
    const bool changes_charges = states[lower].coulomb != states[lower + 1].coulomb;
    Couplings middle{0, 1, std::midpoint(states[lower].restraint, states[lower + 1].restraint)};
    if (!changes_charges ||
        states[lower].vdw == states[lower + 1].vdw) {  // else the corner between the two comes first
        middle.coulomb = std::midpoint(states[lower].coulomb, states[lower + 1].coulomb);
        middle.vdw = std::midpoint(states[lower].vdw, states[lower + 1].vdw);
    }
    for (const CouplingColumn& coupling : couplings_of(system))
        parts.push_back(fmt::format("{} = {:.4g}", coupling.name, middle.*coupling.value));
    return fmt::format("a state between them, at {}", fmt::join(parts, ", "));
}

void compare_halves(Findings& findings) {
    const auto half = [&](const char* direction, const char* key) {
        return findings.figures["convergence"][direction][SeriesPart::blocks / 2 - 1][key].get<double>();
    };
    const double gap = std::abs(half("forward", "value") - half("backward", "value"));
    if (gap <= 3.5 * std::hypot(half("forward", "error"), half("backward", "error"))) return;
    findings.warnings.push_back(
        fmt::format("the first half of the samples gives {:.4g} and the second {:.4g}, which differ by more than their "
                    "errors allow; raise `steps`",
                    half("forward", "value"), half("backward", "value")));
}

/// The integral of exp(-U / kT) over one restrained variable, with the Jacobian of a point in space. The midpoint rule
/// takes it over ten spreads on either side of the centre, or as far as the variable goes.
double room_along(const Variables& variables, const HarmonicBias& bias, double kt) {
    constexpr int points = 20000;
    const VariableKind kind = variables.list[bias.variable].kind;
    const auto [stiffness, centre] = bias.states.back();
    const double reach = 10 * std::sqrt(kt / stiffness);
    const double from = std::max(centre - reach, kind == VariableKind::dihedral ? centre - std::numbers::pi : 0);
    const double limit = kind == VariableKind::dihedral ? centre + std::numbers::pi
                         : kind == VariableKind::angle  ? std::numbers::pi
                                                        : no_cutoff;
    const Bins grid{from, std::min(centre + reach, limit), points};

    kernels::HarmonicParams params = harmonic_params(variables, bias);
    params.stiffness = stiffness;
    double sum = 0;
    for (std::size_t point = 0; point < grid.count; ++point) {
        const double x = grid.middle(point);
        const double jacobian = kind == VariableKind::distance ? x * x : kind == VariableKind::angle ? std::sin(x) : 1;
        sum += jacobian * std::exp(-kernels::harmonic_bias(params, 0, x).energy / kt);
    }
    return sum * grid.width();
}

}  // namespace

/// A free molecule has the standard volume and 8 pi^2 of orientations. A restraint on the distance alone leaves it the
/// orientations, and the 4 pi of directions from the receptor.
std::optional<double> standard_state_correction(const System& system, double kt) {
    const auto [coulomb, vdw, restraint] = system.alchemy->states.back();
    if (restraint == 0 || coulomb != 0 || vdw != 0) return {};
    constexpr double one_litre_for_a_mole = 1.66053906717;  // in nm^3
    double room = 1 / (system.units == md_units ? one_litre_for_a_mole : 1);
    std::size_t restrained = 0;
    for (const HarmonicBias& bias : system.variables.biases) {
        if (bias.purpose != HarmonicBias::Purpose::restraint) continue;
        room *= room_along(system.variables, bias, kt);
        ++restrained;
    }
    return -kt *
           std::log(room * (restrained == 1 ? 4 * std::numbers::pi : 1 / (8 * std::numbers::pi * std::numbers::pi)));
}

Findings analyse_alchemy(const SampleSource& source) {
    const System& system = source.spec.system;
    const std::size_t count = source.replicas.size();
    const double kt = last_kt(source.spec);
    StatePool pool(count);
    Figure integral;
    for (std::size_t state = 0; state < count; ++state) {
        const SampleRows rows(source.replicas[state] / results::alchemy, source.spec);
        rows.require_enough();
        std::vector<std::span<const double>> energies;
        for (std::size_t other = 0; other < count; ++other) energies.push_back(rows[energy_column(other)]);
        const std::vector<double> terms = terms_of_integral(rows, system, state);
        const Figure mean = mean_of_independent(terms, pool.add(rows, {terms}, [&](std::size_t row, std::size_t other) {
            return energies[other][row] / kt;
        }));
        integral = {integral.value - mean.value, std::hypot(integral.error, mean.error)};
    }
    pool.write(source.folder);

    const Mbar mbar(pool.samples());
    const Figure total = mbar.difference(0, count - 1).times(kt);
    const char* unit = system.units == md_units ? " kJ/mol" : "";
    Findings findings{as_json(total),
                      fmt::format("the free energy of the first state less that of the last is {:.3f} ± {:.3f}{}",
                                  total.value, total.error, unit),
                      {}};
    findings.figures["integration"] = as_json(integral);
    if (const std::optional<double> correction = standard_state_correction(system, kt)) {
        findings.figures["standard_state"] = {
            {"correction", *correction}, {"value", total.value + *correction}, {"error", total.error}};
        findings.verdict += fmt::format(", or {:.3f} from the standard state", total.value + *correction);
    }
    pool.describe(
        mbar, kt, [&](std::size_t lower) { return state_between(system, lower); }, findings);
    findings.figures["convergence"] = trace_convergence([&](SeriesPart part) {
        const StateSamples samples = pool.samples_in(part);
        return Mbar(samples, &mbar).difference(0, count - 1).times(kt);
    });
    compare_halves(findings);
    return findings;
}

/// GROMACS's lambdas rise from the first state to the last, so those of the two forces are 1 less the couplings.
void write_derivatives(const RunSpec& spec, const std::filesystem::path& folder) {
    const Alchemy& alchemy = *spec.system.alchemy;
    const std::span<const CouplingColumn> couplings = couplings_of(spec.system);
    constexpr std::array names{"coul-lambda", "vdw-lambda", "restraint-lambda"};
    const auto lambdas_of = [&](const Couplings& state) {
        std::vector<double> lambdas{1 - state.coulomb, 1 - state.vdw, state.restraint};
        lambdas.resize(couplings.size());
        return lambdas;
    };

    const SampleRows rows(folder / results::alchemy, spec);
    const std::vector<double> own = lambdas_of(alchemy.couplings());
    std::string text = fmt::format(
        "@ title \"dH/d\\xl\\f{{}} and \\xD\\f{{}}H\"\n@ xaxis label \"Time (ps)\"\n@TYPE xy\n"
        "@ subtitle \"T = {:g} (K) \\xl\\f{{}} state {}: ({}) = ({:.6f})\"\n",
        last_kt(spec) / spec.system.units.boltzmann, alchemy.own_state,
        fmt::join(std::span(names).first(own.size()), ", "), fmt::join(own, ", "));
    std::vector<std::pair<std::span<const double>, double>> columns;  // each with its sign
    for (const CouplingColumn& coupling : couplings) {
        text += fmt::format("@ s{} legend \"dH/d\\xl\\f{{}} {} = {:.6f}\"\n", columns.size(), names[columns.size()],
                            own[columns.size()]);
        columns.emplace_back(rows[coupling.column()], coupling.value == &Couplings::restraint ? 1 : -1);
    }
    for (std::size_t state = 0; state < alchemy.states.size(); ++state) {
        text += fmt::format("@ s{} legend \"\\xD\\f{{}}H \\xl\\f{{}} to ({:.6f})\"\n", columns.size(),
                            fmt::join(lambdas_of(alchemy.states[state]), ", "));
        columns.emplace_back(rows[energy_column(state)], 1);
    }
    for (std::size_t row = 0; const double time : rows["time"]) {
        text += fmt::to_string(time);
        for (const auto& [values, sign] : columns) text += fmt::format(" {:.10g}", sign * values[row]);
        text += '\n';
        ++row;
    }
    replace_file(folder / results::derivatives, text);
}

}  // namespace quadrel::md

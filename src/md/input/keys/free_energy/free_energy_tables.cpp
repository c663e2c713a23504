#include "md/input/keys/free_energy/free_energy_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "md/input/builders/whole_groups.hpp"
#include "md/input/keys/free_energy/alchemy_table.hpp"
#include "md/input/keys/free_energy/bias_tables.hpp"
#include "md/input/keys/free_energy/variable_tables.hpp"
#include "md/physics/variables/variable_arrays.hpp"

namespace quadrel::md {
namespace {

/// Any of the tables may state the interval, and it holds for all.
std::int64_t read_sample_interval(const Setting& run_file) {
    constexpr std::int64_t usual = 100;
    const Setting* first = nullptr;
    const auto look_at = [&](const Setting& table) {
        const Setting* every = table.find("sample_every");
        if (every == nullptr) return;
        if (first == nullptr) first = every;
        if (every->whole(1) != first->whole(1))
            every->fail(fmt::format("must be the same in all tables, and another has {}", first->whole(1)));
    };
    std::ranges::for_each(run_file.tables("variable"), look_at);
    std::ranges::for_each(run_file.tables("bias"), look_at);
    if (const Setting* alchemy = run_file.find("alchemy")) look_at(*alchemy);
    return first != nullptr ? first->whole(1) : usual;
}

/// The first of the tables that ask for a free energy, or for anything that one needs; null if there is none.
const Setting* first_table(const Setting& run_file) {
    for (const char* name : {"bias", "variable"}) {
        if (!run_file.tables(name).empty()) return &run_file.tables(name).front();
    }
    return run_file.find("alchemy");
}

/// What differs between the windows or the alchemical states; nothing if there are not several.
std::vector<ReplicaPlan::Variation> lists_of_states(const Place& place, const System& system) {
    std::vector<ReplicaPlan::Variation> lists;
    const auto add = [&](std::string key, const auto& states, auto member, double unit) {
        ReplicaPlan::Variation& list = lists.emplace_back(ReplicaPlan::Variation{std::move(key), place, {}});
        for (const auto& state : states) list.values.push_back(fmt::format("{:.12g}", state.*member / unit));
    };
    for (const HarmonicBias& bias : system.variables.biases) {
        const CollectiveVariable& variable = system.variables.list[bias.variable];
        if (bias.purpose == HarmonicBias::Purpose::window)
            add(variable.name + "_centre", bias.states, &HarmonicBias::InState::centre, variable.unit());
    }
    if (system.alchemy && system.alchemy->states.size() > 1) {
        add("alchemy.coulomb", system.alchemy->states, &Couplings::coulomb, 1);
        add("alchemy.vdw", system.alchemy->states, &Couplings::vdw, 1);
        if (system.variables.have(HarmonicBias::Purpose::restraint))
            add("alchemy.restraint", system.alchemy->states, &Couplings::restraint, 1);
    }
    return lists;
}

/// Whether replicas that differ in this key still sample the same potential in the same ensemble.
bool changes_only_the_start(const ReplicaPlan::Variation& variation) {
    return is_one_of(variation.key, "seed system.coordinates system.state system.temperature") ||
           variation.key.starts_with("output.");
}

void make_replicas_of_states(const Place& place, std::vector<ReplicaPlan::Variation> lists, RunSpec& spec) {
    const std::size_t count = lists.front().values.size();
    if (!spec.replicas) spec.replicas = ReplicaPlan{place, count};
    ReplicaPlan& plan = *spec.replicas;
    if (plan.count != 0 && plan.count != count)
        plan.place.fail(
            fmt::format("[replicas] has {}, but there are {} states, and each is a replica", plan.count, count));
    if (const auto stray = std::ranges::find_if_not(plan.variations, changes_only_the_start);
        stray != plan.variations.end())
        stray->place.fail(fmt::format("{} cannot differ between the states of one free energy", quote(stray->key)));
    plan.count = count;
    plan.are_states = true;
    std::ranges::move(lists, std::back_inserter(plan.variations));

    const bool takes_steps = std::ranges::any_of(spec.stages, [](const Stage& stage) { return !stage.minimize; });
    if (!takes_steps) return;
    const Stage& last = last_dynamics(spec.stages);
    if (last_kt(spec) == 0 || last.has_ramp()) {
        place.fail(fmt::format("a free energy needs a thermostat and no ramp in the last stage, which is {}",
                               quote(last.name)));
    }
}

void check_combination(const Setting& run_file, const System& system) {
    const Variables& variables = system.variables;
    const bool has_windows = variables.have(HarmonicBias::Purpose::window);
    const bool has_states = system.alchemy && system.alchemy->states.size() > 1;
    if ((has_windows ? 1 : 0) + (has_states ? 1 : 0) + (variables.metadynamics ? 1 : 0) > 1)
        first_table(run_file)->place().refuse("more than one of windows, metadynamics and alchemical states in a run");
    if ((has_windows || has_states || variables.metadynamics) && variables.have(HarmonicBias::Purpose::pulling))
        first_table(run_file)->place().refuse("a moving centre in a run for a free energy", "pull in a run of its own");
    for (std::size_t index = 0; const Setting& table : run_file.tables("variable")) {
        const bool has_profile = variables.list[index++].bins.count > 0;
        for (const char* key : {"range", "bins"}) {
            if (const Setting* stray = table.find(key); stray != nullptr && !has_profile)
                stray->fail("is for a free-energy profile, but no windows or metadynamics act on this variable");
        }
    }
}

void check_start_is_in_range(const Place& place, const RunSpec& spec) {
    VariableArrays arrays(spec.system);
    arrays.evaluate(spec.system.box, spec.state.positions, 0);
    if (const std::string fault = arrays.describe_fault(); !fault.empty()) place.fail("at the start " + fault);
}

}  // namespace

bool asks_for_free_energy(const Setting& run_file) {
    const auto gives_profile = [](const Setting& bias) {
        return bias.find("centres") != nullptr || bias.find("width") != nullptr;
    };
    return run_file.find("alchemy") != nullptr || std::ranges::any_of(run_file.tables("bias"), gives_profile);
}

void select_for_free_energy(const Setting& run_file, const std::filesystem::path& folder, const Hydrogens& hydrogens,
                            Structure& structure, System& system) {
    system.variables.list = read_variables(run_file, folder, system.units, hydrogens, structure);
    if (const Setting* table = run_file.find("alchemy")) select_solute(*table, hydrogens, structure, system);
}

void read_free_energy_tables(const Setting& run_file, std::size_t replica, RunSpec& spec) {
    const Setting* first = first_table(run_file);
    if (first == nullptr) return;
    System& system = spec.system;
    if (system.has_collisions()) first->place().refuse("a [[variable]] or [alchemy] beside hard cores or hard walls");
    system.variables.sample_every = read_sample_interval(run_file);
    put_input_together(system, spec.state.positions);
    const Setting* alchemy = run_file.find("alchemy");
    if (alchemy != nullptr) {
        system.alchemy->sample_every = system.variables.sample_every;
        read_alchemy(*alchemy, replica, spec);
    }
    read_biases(run_file, replica, spec);
    check_combination(run_file, system);
    check_start_is_in_range(first->place(), spec);

    const Place& place = (alchemy != nullptr ? alchemy : first)->place();
    if (std::vector<ReplicaPlan::Variation> lists = lists_of_states(place, system); !lists.empty())
        make_replicas_of_states(place, std::move(lists), spec);
    if (spec.replicas && system.variables.metadynamics) {
        ReplicaPlan& plan = *spec.replicas;
        const bool are_walkers = std::ranges::all_of(plan.variations, changes_only_the_start);
        plan.shared_hill_every = are_walkers ? system.variables.metadynamics->hill_every : 0;
        plan.have_own_hills = !are_walkers;
    }
}

}  // namespace quadrel::md

#include "md/input/keys/free_energy/alchemy_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "md/input/keys/free_energy/variable_tables.hpp"
#include "md/input/selection/selection.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// Every sample has its energy in each state.
constexpr std::size_t max_states = 200;

constexpr std::string_view restraint_prefix = "restraint_";

/// The variables of the restraint between a receptor's groups a, b and c and a ligand's A, B and C (Boresch and others,
/// J. Phys. Chem. B 107, 9535). They lie along the chain c b a A B C. With one group on each side there is only the
/// distance.
void add_restrained_variables(const Setting& table, const Hydrogens& hydrogens, Structure& structure, System& system) {
    const std::span<const Setting> receptor = one_or_more(table.at("receptor"));
    const std::span<const Setting> ligand = one_or_more(table.at("ligand"));
    const std::size_t count = receptor.size();
    if (count != 1 && count != 3) table.at("receptor").fail("must have three selections, or one for a distance alone");
    if (ligand.size() != count) table.at("ligand").fail("must have as many selections as `receptor`");
    std::vector<Setting> chain(receptor.rbegin(), receptor.rend());
    chain.insert(chain.end(), ligand.begin(), ligand.end());
    const std::vector<std::vector<std::uint32_t>> groups = read_groups(chain, hydrogens, structure);
    for (std::size_t k = 0; k < groups.size(); ++k) {
        const auto is_misplaced = [&](std::uint32_t id) {
            return std::ranges::binary_search(system.alchemy->solute, id) != (k >= count);
        };
        if (std::ranges::any_of(groups[k], is_misplaced))
            chain[k].fail(k < count ? "must have no atom that is decoupled"
                                    : "must have only atoms that are decoupled");
    }

    std::vector<CollectiveVariable>& variables = system.variables.list;
    const auto add = [&](const char* name, VariableKind kind, std::size_t first) {
        const auto start = groups.begin() + static_cast<std::ptrdiff_t>(first);
        variables.push_back({std::string(restraint_prefix) + name, kind, {start, start + 2 + static_cast<int>(kind)}});
    };
    add("r", VariableKind::distance, count - 1);
    if (count == 3) {
        add("theta_a", VariableKind::angle, 1);
        add("theta_b", VariableKind::angle, 2);
        add("phi_a", VariableKind::dihedral, 0);
        add("phi_b", VariableKind::dihedral, 1);
        add("phi_c", VariableKind::dihedral, 2);
    }
    if (variables.size() > max_variables)
        table.fail(fmt::format("takes the number of variables over the limit of {}", max_variables));
}

/// Where three groups of the chain lie in a line, a dihedral through them has no value, and its force no bound.
void check_chain_is_bent(const Setting& table, const RunSpec& spec) {
    constexpr double least_degrees = 15;
    System probe = spec.system;
    probe.variables = {.list = {}, .biases = {}, .metadynamics = {}, .sample_every = 1};
    for (const CollectiveVariable& variable : spec.system.variables.list) {
        if (!variable.name.starts_with(restraint_prefix) || !variable.is_periodic()) continue;
        const auto first = variable.groups.begin();
        probe.variables.list.push_back({variable.name, VariableKind::angle, {first, first + 3}});
        probe.variables.list.push_back({variable.name, VariableKind::angle, {first + 1, first + 4}});
    }
    const std::vector<double> angles = values_at(probe, spec.state.positions);
    for (std::size_t k = 0; k < probe.variables.list.size(); ++k) {
        const double degrees = angles[k] / probe.variables.list[k].unit();
        if (degrees > least_degrees && degrees < 180 - least_degrees) continue;
        table.fail(
            fmt::format("has three groups nearly in a line, at {:.0f} degrees, so {} has no firm value; choose others",
                        degrees, probe.variables.list[k].name));
    }
}

/// The restraint holds each of its variables at the input's value. The default stiffnesses are the usual 10 kcal/mol
/// for each square angstrom and each square radian.
void add_restraint(const Setting& table, RunSpec& spec) {
    System& system = spec.system;
    check_chain_is_bent(table, spec);
    const std::vector<double> values = values_at(system, spec.state.positions);
    for (std::size_t index = 0; index < system.variables.list.size(); ++index) {
        const CollectiveVariable& variable = system.variables.list[index];
        if (!variable.name.starts_with(restraint_prefix)) continue;
        const bool is_distance = variable.kind == VariableKind::distance;
        const Setting* stated = table.find(is_distance ? "stiffness" : "angle_stiffness");
        const double stiffness = stated != nullptr ? stated->positive() : is_distance ? 4184 : 41.84;
        HarmonicBias bias{index, stiffness * system.alchemy->couplings().restraint, 0, values[index]};
        bias.purpose = HarmonicBias::Purpose::restraint;
        for (const Couplings& state : system.alchemy->states)
            bias.states.push_back({stiffness * state.restraint, values[index]});
        system.variables.biases.push_back(std::move(bias));
    }
}

/// The restraint comes on first, then the charges go, and then the core. The last two are the schedule of FreeSolv
/// (Duarte Ramos Matos and others, J. Chem. Eng. Data 62, 1559), whose states lie closest where the core opens.
std::vector<Couplings> usual_states(bool has_charges, bool has_restraint) {
    std::vector<Couplings> states{{1, 1, 0}};
    const double restraint = has_restraint ? 1 : 0;
    for (const double share : {0.01, 0.04, 0.12, 0.35, 1.0}) {
        if (has_restraint) states.push_back({1, 1, share});
    }
    for (const double coulomb : {0.75, 0.5, 0.25, 0.0}) {
        if (has_charges) states.push_back({coulomb, 1, restraint});
    }
    for (Couplings& state : states) state.coulomb = has_charges ? state.coulomb : 0;
    for (const double vdw : {0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.0})
        states.push_back({0, vdw, restraint});
    return states;
}

/// A list of the restraint's couplings that is left out means full strength, and one of the others means 1, or for the
/// Coulomb coupling of a solute with no charges, 0.
std::vector<Couplings> read_states(const Setting& table, bool has_charges) {
    const Setting* restraint = table.find("restraint");
    const std::pair<const Setting*, double Couplings::*> lists[] = {
        {table.find("coulomb"), &Couplings::coulomb},
        {table.find("vdw"), &Couplings::vdw},
        {restraint != nullptr ? restraint->find("couplings") : nullptr, &Couplings::restraint}};
    std::vector<Couplings> states;
    for (const auto& [list, member] : lists) {
        if (list == nullptr) continue;
        const std::span<const Setting> items = list->items();
        if (items.empty() || items.size() > max_states)
            list->fail(fmt::format("must have from 1 to {} values", max_states));
        if (!states.empty() && items.size() != states.size())
            list->fail(
                fmt::format("has {} values, but an earlier list of couplings has {}", items.size(), states.size()));
        states.resize(items.size(), {has_charges ? 1.0 : 0.0, 1, restraint != nullptr ? 1.0 : 0.0});
        for (std::size_t k = 0; k < items.size(); ++k) {
            if (items[k].non_negative() > 1) items[k].fail("must be from 0 to 1, which is fully there");
            states[k].*member = items[k].real();
        }
    }
    for (std::size_t k = 0; k < states.size(); ++k) {
        if (!has_charges || states[k].coulomb == 0 || states[k].vdw == 1) continue;
        table.at("vdw").items()[k].fail(
            fmt::format("= {} makes the core soft while coulomb is {}, so charges could fall onto each other; take "
                        "coulomb to 0 first. In both lists, 1 is fully there",
                        states[k].vdw, states[k].coulomb));
    }
    return states.empty() ? usual_states(has_charges, restraint != nullptr) : states;
}

void check_solute(const Setting& atoms, const System& system) {
    const std::vector<std::uint32_t>& solute = system.alchemy->solute;
    if (solute.size() > max_solute_atoms)
        atoms.fail(fmt::format("selects {} atoms, over the limit of {}", solute.size(), max_solute_atoms));
    const auto require_same_side = [&](std::uint32_t a, std::uint32_t b) {
        const bool has_first = std::ranges::binary_search(solute, a);
        if (has_first == std::ranges::binary_search(solute, b)) return;
        atoms.fail(fmt::format("cuts a molecule: it has {}, but not {}. Only whole molecules can be decoupled",
                               system.labels.describe(has_first ? a : b), system.labels.describe(has_first ? b : a)));
    };
    const Molecules molecules(system.topology, system.size());
    for (std::size_t molecule = 0; molecule < molecules.size(); ++molecule) {
        for (const std::uint32_t id : molecules.atoms_of(molecule))
            require_same_side(molecules.atoms_of(molecule).front(), id);
    }
    for (const auto& [a, b] : system.topology.exclusions) require_same_side(a, b);

    std::set<std::pair<std::uint32_t, double>> kinds;
    for (const std::uint32_t id : solute) kinds.emplace(system.types[id], system.charges[id]);
    if (system.force_field.type_count() + kinds.size() > max_types)
        atoms.fail(fmt::format("has so many pairs of a type and a charge that the types would be over {}", max_types));
    for (const auto& [types, spline] : system.force_field.splines) {
        const auto has_spline = [&, types = types](const auto& kind) {
            return kind.first == types.first || kind.first == types.second;
        };
        if (std::ranges::any_of(kinds, has_spline))
            atoms.place().refuse("decoupling atoms that have a pair formula or a table");
    }
}

void check_surroundings(const Place& place, const System& system) {
    if (system.implicit_solvent) place.refuse("alchemy in implicit solvent");
    if (system.force_field.plugin_range > 0) place.refuse("alchemy beside a plugin force between atoms");
    if (system.external_forces.electric_field != Vec3{}) place.refuse("alchemy in an electric field");
}

}  // namespace

void select_solute(const Setting& table, const Hydrogens& hydrogens, Structure& structure, System& system) {
    system.alchemy = {select_atoms(table.at("atoms"), structure, hydrogens, Massless::included), {}};
    if (system.alchemy->solute.size() == structure.size())
        table.at("atoms").fail("selects every atom, so there is nothing to decouple them from");
    if (const Setting* restraint = table.find("restraint"))
        add_restrained_variables(*restraint, hydrogens, structure, system);
}

void read_alchemy(const Setting& table, std::size_t replica, RunSpec& spec) {
    System& system = spec.system;
    Alchemy& alchemy = *system.alchemy;
    check_solute(table.at("atoms"), system);
    check_surroundings(table.place(), system);

    double net_charge = 0;
    bool has_charges = false;
    for (const std::uint32_t id : alchemy.solute) {
        net_charge += system.charges[id];
        has_charges =
            has_charges || (system.charges[id] != 0 && system.force_field.coulomb.method != CoulombMethod::none);
    }
    alchemy.states = read_states(table, has_charges);
    alchemy.own_state = alchemy.states.size() > 1 ? replica : 0;
    if (const Setting* restraint = table.find("restraint")) add_restraint(*restraint, spec);

    const bool rescales = last_kt(spec) > 0 && last_dynamics(spec.stages).rescaling;
    if (rescales && std::ranges::count(alchemy.states, 0.0, &Couplings::vdw) > 0 && alchemy.states.size() > 1) {
        table.fail(
            R"(needs kind = "langevin" for the last stage's thermostat: a decoupled solute meets no other atom, so )"
            "rescaling cannot bring it to the temperature");
    }

    constexpr double most_round_off = 0.05;
    const auto [least, most] = std::ranges::minmax(alchemy.states, {}, &Couplings::coulomb);
    if (has_charges && std::abs(net_charge) > most_round_off && least.coulomb != most.coulomb &&
        system.box.any_periodic()) {
        spec.warnings.push_back(table.at("atoms").place().say(fmt::format(
            "the solute has a net charge of {:.3g}, so its free energy depends on the size of the box and on how "
            "charges are summed. No finite-size correction is made; see Rocklin and others, J. Chem. Phys. 139, 184103",
            net_charge)));
    }
}

}  // namespace quadrel::md

#include "md/engine/driver/engine_parts.hpp"

#include <algorithm>

#include "md/engine/collisions/collisions.hpp"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/forces/alchemy/solute_forces.hpp"
#include "md/engine/forces/bias/bias_forces.hpp"
#include "md/engine/forces/bonded/bonded_forces.hpp"
#include "md/engine/forces/external/callers_term.hpp"
#include "md/engine/forces/external/walls_and_fields.hpp"
#include "md/engine/forces/grains/grain_forces.hpp"
#include "md/engine/forces/pme/mesh_forces.hpp"
#include "md/engine/forces/solvation/solvation_forces.hpp"
#include "md/engine/integrate/molecular_step.hpp"
#include "md/engine/updaters/barostat_updater.hpp"
#include "md/engine/updaters/observer_updater.hpp"
#include "md/engine/updaters/velocity_updater.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/plugins/terms.hpp"

namespace quadrel::md {
namespace {

/// What an atom's step costs beside its pairs and bonded terms, in listed pairs, as on Zen 5. With PME most of that is
/// the spreading of its charge and the gathering of its force.
std::uint32_t atom_work_in(const System& system) {
    return system.force_field.coulomb.method == CoulombMethod::pme ? 200 : 60;
}

std::unique_ptr<StepModule> make_molecular_step(const EngineParts& parts, const EngineSystem& given,
                                                const State& input) {
    const System& system = given.ordinary();
    const std::vector<kernels::ConstraintGroup> constraint_groups = find_constraint_groups(system);
    const auto make_terms = [&](const IndexedAtoms& indexed) {
        ForceTerms::List terms;
        if (!system.topology.empty()) {
            terms.push_back(std::make_unique<BondedForces>(indexed, system.force_field,
                                                           make_term_table(system, constraint_groups)));
        }
        if (system.grains) terms.push_back(std::make_unique<GrainForces>(indexed, *system.grains));
        if (system.force_field.coulomb.method == CoulombMethod::pme)
            terms.push_back(std::make_unique<MeshForces>(indexed, system, parts.arithmetic.double_precision));
        if (system.implicit_solvent)
            terms.push_back(std::make_unique<SolvationForces>(indexed, system, parts.arithmetic.double_precision));
        if (given.whole().alchemy)
            terms.push_back(std::make_unique<SoluteForces>(indexed, given.whole(), parts.arithmetic.double_precision));
        if (!system.variables.list.empty()) terms.push_back(std::make_unique<BiasForces>(indexed, system));
        if (parts.atoms.integrator().has_external_forces != 0)
            terms.push_back(std::make_unique<WallsAndFields>(indexed));
        for (const auto& force : system.plugin_forces) {
            const auto* callers = dynamic_cast<const CallersForce*>(force.get());
            terms.push_back(callers != nullptr ? std::make_unique<CallersTerm>(*callers, indexed, parts.box)
                                               : make_plugin_term(*force, system, indexed));
        }
        return terms;
    };
    return std::make_unique<MolecularStep>(parts.atoms, parts.domain.get(), system, input.positions, constraint_groups,
                                           make_terms);
}

std::vector<std::unique_ptr<StepModule>> make_modules(const EngineParts& parts, const EngineSystem& given,
                                                      const State& input) {
    const System& system = given.whole();
    std::vector<std::unique_ptr<StepModule>> modules;
    if (is_molecular(system)) modules.push_back(make_molecular_step(parts, given, input));
    if (system.has_collisions())
        modules.push_back(std::make_unique<Collisions>(parts.atoms, parts.domain.get(), system));
    return modules;
}

std::vector<std::unique_ptr<Updater>> make_updaters(EngineParts& parts, const System& system) {
    std::vector<std::unique_ptr<Updater>> updaters;
    auto sampler = std::make_unique<Sampler>(parts.atoms, parts.totals, parts.box);
    parts.sampler = sampler.get();
    updaters.push_back(std::move(sampler));
    updaters.push_back(std::make_unique<VelocityUpdater>(parts.atoms, system, !parts.updates_beside));
    updaters.push_back(std::make_unique<BarostatUpdater>(parts.atoms, parts.totals, parts.box, system));
    for (const auto& module : parts.modules) {
        for (PeriodicObservation& observation : module->periodic_observations())
            updaters.push_back(std::make_unique<ObserverUpdater>(parts.atoms, std::move(observation)));
    }
    return updaters;
}

}  // namespace

EngineSystem::EngineSystem(const System& system) : whole_(system) {
    if (system.alchemy) ordinary_ = with_solute_apart(system, system.alchemy->couplings().coulomb);
}

EngineParts::EngineParts(device::Device& on, comm::Communicator& ranks, const EngineSystem& system, const State& input,
                         Precision precision)
    : device(on),
      communicator(ranks),
      arithmetic(system.ordinary().force_field, atoms_suit_fp32(system.whole()) ? precision : Precision::fp64),
      atoms(device, communicator, system.ordinary()),
      totals(atoms),
      box(atoms, system.whole().box),
      domain(communicator.is_alone() ? nullptr : std::make_unique<Domain>(atoms, atom_work_in(system.whole()))),
      modules(make_modules(*this, system, input)),
      is_fused(!is_molecular(system.whole())),
      drifts_apart(std::ranges::any_of(modules, &StepModule::does_the_drift)),
      may_repeat_forces(!drifts_apart && !system.whole().grains),
      updates_beside(!is_fused && may_repeat_forces && !domain),
      updaters(make_updaters(*this, system.whole())) {}

void EngineParts::start_clock(std::int64_t step, std::int64_t synchronized_step) {
    control = {};
    control.step[0] = control.step[1] = step;
    control.first_step = synchronized_step;
    std::ranges::fill(control.update_steps, NEVER);
    control.blown_atom = control.broken_constraint_group = control.jammed_atom = control.singular_atom = NO_ATOM;
}

void EngineParts::write_control() {
    kernels::renew_last_step(&control);
    atoms.control().write({&control, 1});
}

void EngineParts::read_control(bool is_odd_parity) {
    const std::uint32_t box_changes = control.box_changes;
    control = atoms.control().read().front();
    if (is_odd_parity) control.step[0] = control.step[1];
    if (domain) {
        Agreement agreement(communicator);
        agreement.start(control);
        agreement.finish();
        control = agreement.merged_into(control);
    }
    if (needs_host_in_steps()) write_control();
    if (control.box_changes != box_changes) box.catch_up();
}

}  // namespace quadrel::md

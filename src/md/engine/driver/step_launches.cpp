#include "md/engine/driver/step_launches.hpp"

#include "base/assertion.hpp"
#include "md/engine/core/housekeeping.kernel.h"

namespace quadrel::md {

device::Launch StepLaunches::refresh_ghosts(device::Launch meanwhile) const {
    if (!parts_.domain) return meanwhile;
    return parts_.domain->ghosts().share({parts_.atoms.positions(parts_.step())}, std::move(meanwhile));
}

device::Launch StepLaunches::prepare_ghosts(device::Launch meanwhile) const {
    if (!parts_.domain || parts_.is_fused) return refresh_ghosts(std::move(meanwhile));
    return refresh_ghosts(device::in_sequence({parts_.domain->ghosts().clear_forces(), std::move(meanwhile)}));
}

device::Launch StepLaunches::attempt(std::uint32_t parity, const device::Launch& after_forces) const {
    using enum AtomsCovered;

    // Where a module does the drift, and there is no force and no bath, the kick would change nothing.
    const kernels::IntegratorParams& integrator = parts_.atoms.integrator();
    const bool kicks = !parts_.drifts_apart || integrator.keeps_forces != 0 || kernels::has_bath(integrator);
    const auto pairs_of = [&](AtomsCovered covered) {
        return kicks ? layout_.pairs().step(parity, covered) : device::Launch{};
    };
    device::Launch launch =
        parts_.domain ? device::in_sequence({prepare_ghosts(pairs_of(inner)), pairs_of(outer)}) : pairs_of(all);
    if (kicks && is_unfused()) {
        launch = device::in_sequence({std::move(launch), parts_.domain->ghosts().return_sums(parts_.atoms.forces()),
                                      after_forces, parts_.domain->step_own_atoms()});
    }

    // The forces do not depend on the velocities, so these updates cost the step next to no time.
    const device::Launch updates =
        parts_.updates_beside ? parts_.updaters.launch(Updater::Needs::velocities, parity) : after_forces;
    for (const auto& module : parts_.modules)
        launch = module->attempt(std::move(launch), updates, parity, parts_.step());
    return launch;
}

device::Launch StepLaunches::measurement(bool takes_any_force) const {
    const PairMethod& pairs = layout_.pairs();
    const device::Launch after_pairs =
        takes_any_force ? device::host_callback([&pairs] { pairs.add_large_forces(); }) : device::Launch{};
    device::Launch launch = device::in_sequence({prepare_ghosts(), pairs.measure(parts_.totals)});
    if (is_unfused()) {
        launch = device::in_sequence({std::move(launch), parts_.domain->ghosts().return_sums(parts_.atoms.forces()),
                                      parts_.domain->measure_own_atoms(parts_.totals)});
    }
    for (const auto& module : parts_.modules) launch = module->measure(std::move(launch), after_pairs, parts_.totals);
    return device::in_sequence({std::move(launch), parts_.totals.allreduce()});
}

device::Launch StepLaunches::scaling() const {
    std::vector<device::Launch> launches;
    for (const auto& module : parts_.modules) launches.push_back(module->before_scaling(parts_.box));
    launches.push_back(parts_.box.scale());
    for (const auto& module : parts_.modules) {
        if (const std::optional<device::Launch> derive = module->derive_positions())
            launches.insert(launches.end(), {refresh_ghosts(), *derive});
    }
    launches.push_back(layout_.follow_box());
    return device::in_sequence(std::move(launches));
}

device::Launch StepLaunches::step_from_measurement() const {
    const DeviceAtoms& atoms = parts_.atoms;
    if (parts_.domain) return {};
    QUADREL_ASSERT(!parts_.drifts_apart);
    if (parts_.is_fused) {
        return atoms.bind(atoms.housekeeping(), QUADREL_KERNEL(step_from_measurement),
                          parts_.device.shape_for_items(atoms.size()), atoms.anchors());
    }
    std::vector<device::Launch> launches;
    for (const auto& module : parts_.modules) launches.push_back(module->step_from_measurement());
    return device::in_sequence(std::move(launches));
}

device::Launch StepLaunches::measured_update() const {
    std::vector launches{measurement(false), parts_.updaters.launch(Updater::Needs::measurement)};
    if (parts_.updaters.may_scale_box())
        launches.insert(launches.end(), {scaling(), parts_.updaters.after_scaling(step_from_measurement())});
    return device::in_sequence(std::move(launches));
}

}  // namespace quadrel::md

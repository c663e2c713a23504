#include "md/reference/evaluation.hpp"

#include <algorithm>

#include "md/physics/alchemy/solute.hpp"
#include "md/physics/constraints/virtual_sites.hpp"
#include "md/physics/external/external_forces.hpp"
#include "md/reference/forces/bonded_sum.hpp"
#include "md/reference/forces/ewald_sum.hpp"
#include "md/reference/forces/pair_sum.hpp"
#include "md/reference/forces/solute_sum.hpp"
#include "md/reference/forces/solvation_sum.hpp"

namespace quadrel::md {
namespace {

void add_non_bonded(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    add_pairs(system, positions, total);
    if (system.force_field.coulomb.method == CoulombMethod::pme) add_ewald_sum(system, positions, total);
}

void add_biases(const VariableArrays& variables, const std::vector<Vec3>& positions, Evaluation& total) {
    for (const kernels::GroupMember& member : variables.members) {
        const Vec3 position = positions[member.id];
        const Vec3 force = kernels::bias_force_on(variables.gradients.data(), &variables.state, member, position);
        total.forces[member.id] += force;
        total.add_virial(kernels::lever_at(&variables.gradients[member.group], position), force);
    }
    total.sums.energy_named("bias") += variables.state.reading[variables.table.variable_count + kernels::READING_BIAS];
}

void add_external_forces(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const kernels::ExternalParams external = make_external_params(system.external_forces);
    for (std::size_t id = 0; id < system.size(); ++id) {
        const kernels::ExternalResult felt =
            kernels::external_force_at(&external, positions[id], system.masses[id], system.charges[id]);
        total.forces[id] += felt.force;
        total.sums.walls += felt.wall_energy;
        total.sums.fields += felt.field_energy;
    }
}

/// Spreads the force on each virtual site onto its parents, and moves its contribution to the virial with it. That
/// changes the virial only for a site that is not a weighted mean of its parents.
void pass_site_forces_on(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const Images images(system.box);
    for (const VirtualSite& site : system.topology.sites) {
        const std::uint32_t id = site.atoms[0];
        const kernels::SiteFrame frame = frame_of(site, images, positions);
        const kernels::SiteFrame forces = kernels::forces_on_frame(place_of(site), frame, total.forces[id]);
        const Vec3 offset = kernels::site_offset(place_of(site), frame);
        for (std::size_t parent = 0; parent < site.weights.size(); ++parent) {
            const Vec3 share = kernels::parents_share(weights_of(site, parent), forces);
            total.forces[site.parents()[parent]] += share;
            total.add_virial(arm_of(site, parent, images, positions) - offset, share);
        }
        total.forces[id] = {};
    }
}

}  // namespace

void add_in_parts(Evaluation& total, std::size_t count, const std::function<void(std::size_t, Evaluation&)>& add) {
    constexpr std::size_t atoms_for_a_part = 1000;
    constexpr std::size_t most_parts = 16;
    const std::size_t atoms = total.forces.size();
    const std::size_t part_count = std::clamp<std::size_t>(atoms / atoms_for_a_part, 1, most_parts);
    std::vector parts(part_count, Evaluation{std::vector<Vec3>(atoms), {}});
#pragma omp parallel for schedule(dynamic) if (part_count > 1)
    for (std::size_t part = 0; part < part_count; ++part) {
        for (std::size_t index = part; index < count; index += part_count) add(index, parts[part]);
    }

    for (const Evaluation& part : parts) {
        for (std::size_t id = 0; id < atoms; ++id) total.forces[id] += part.forces[id];
        for (std::size_t axis = 0; axis < 3; ++axis) total.sums.virial[axis] += part.sums.virial[axis];
        total.sums.lennard_jones += part.sums.lennard_jones;
        total.sums.coulomb += part.sums.coulomb;
    }
}

Evaluation evaluate(const System& system, const MapTable& maps, const std::vector<Vec3>& positions,
                    const VariableArrays* variables) {
    Evaluation total{std::vector<Vec3>(system.size()), {}};
    if (system.alchemy) {
        add_non_bonded(with_solute_apart(system, system.alchemy->couplings().coulomb), positions, total);
        add_solute_forces(system, positions, total);
    } else {
        add_non_bonded(system, positions, total);
    }
    if (variables != nullptr && system.variables.have_bias()) add_biases(*variables, positions, total);
    add_bonded_terms(system, maps, positions, total);
    if (system.implicit_solvent) add_solvation(system, positions, total);
    for (const auto& force : system.plugin_forces) {
        total.sums.energy_named(std::string(force->name())) +=
            force->evaluate(system, positions, total.forces, total.sums.virial);
    }
    pass_site_forces_on(system, positions, total);

    // Walls and fields are not in the virial, and neither is the spreading of their forces on sites.
    const Mat3 internal_virial = total.sums.virial;
    add_external_forces(system, positions, total);
    pass_site_forces_on(system, positions, total);
    total.sums.virial = internal_virial;
    for (std::size_t id = 0; id < system.size(); ++id)
        total.forces[id] = along(system.forced_axes(id), total.forces[id]);
    return total;
}

}  // namespace quadrel::md

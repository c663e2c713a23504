#include "md/input/keys/molecule_tables.hpp"

#include <fmt/core.h>

#include "md/input/keys/constraint_choice.hpp"
#include "md/input/keys/restraint_tables.hpp"
#include "md/input/selection/selection.hpp"
#include "md/physics/bonded/restraints.hpp"
#include "md/physics/constraints/constraint_networks.hpp"

namespace quadrel::md {
namespace {

/// It would cost a degree of freedom that is gone already.
void drop_constraints_between_frozen_atoms(Structure& structure) {
    std::erase_if(structure.topology.constraints, [&](const Constraint& constraint) {
        return structure.masses[constraint.atoms[0]] == 0 && structure.masses[constraint.atoms[1]] == 0;
    });
}

void drop_redundant_constraints(const Place& place, Structure& structure) {
    std::vector<AtomIds<2>> redundant;
    for (const ConstraintNetwork& network : find_constraint_networks(structure.topology, structure.size())) {
        for (const Constraint& link :
             redundant_links(network, whole_positions(network, Images(structure.box), structure.positions)))
            redundant.push_back(link.atoms);
    }
    if (redundant.empty()) return;
    std::ranges::sort(redundant);
    std::erase_if(structure.topology.constraints, [&](const Constraint& constraint) {
        return std::ranges::binary_search(redundant, constraint.atoms);
    });
    structure.notes.push_back(
        place.say(fmt::format("{} constraints follow from the others, and are left out", redundant.size())));
}

}  // namespace

void apply_molecule_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure) {
    const Setting& system = run_file.at("system");
    choose_constraints(system, hydrogens, structure);
    if (const Setting* mass = system.find("hydrogen_mass")) repartition_masses(*mass, hydrogens, structure);
    if (const Setting* frozen = system.find("frozen")) {
        for (const std::uint32_t id : select_atoms(*frozen, structure, hydrogens, Massless::left_out))
            structure.masses[id] = 0;
    }
    apply_restraint_tables(run_file, hydrogens, structure);
    for (std::size_t id = 0; id < structure.frozen.size(); ++id) {
        if (structure.frozen[id]) structure.masses[id] = 0;
    }
    drop_constraints_between_frozen_atoms(structure);
    drop_redundant_constraints(system.place(), structure);
}

void make_restraints_rigid(const Structure& structure, const std::vector<Vec3>& positions, System& system) {
    std::vector<Restraint>& restraints = system.topology.restraints;
    if (restraints.empty() || !system.box.any_periodic()) return;

    // The bodies are those of the input's own box. So a run that starts from another's last state has the restraints
    // where that one's barostat left them.
    const Box first{structure.box_of_input.value_or(system.box).vectors, system.box.periodic};
    const Mat3 to_fractions = reciprocal(system.box.vectors);
    std::vector<Vec3> reference_positions =
        structure.reference_positions.empty() ? positions : structure.reference_positions;
    for (Restraint& restraint : restraints) {  // an OpenMM System states no place along the axes that it leaves free
        restraint.position = along(restraint.axes, restraint.position) +
                             along(all_axes ^ restraint.axes, reference_positions[restraint.atoms[0]]);
    }
    for (Vec3& home : reference_positions) home = combine(first.vectors, project(to_fractions, home));
    follow_box(system.box, first, restraints);
    find_rigid_bodies(system, first, std::move(reference_positions), restraints);
    follow_box(first, system.box, restraints);
}

}  // namespace quadrel::md

#include "md/protocol/energy_terms.hpp"

#include <algorithm>

namespace quadrel::md {

bool has_wall_energy(const System& system) {
    return !std::ranges::all_of(system.external_forces.walls, &Wall::is_hard);
}

bool has_field_energy(const System& system) {
    return system.external_forces.gravity != Vec3{} || system.external_forces.electric_field != Vec3{};
}

std::vector<Term> bonded_terms(const Topology& topology, const BondedEnergies& energies) {
    std::vector<Term> terms;
    const auto add = [&](const char* name, double energy, const auto&... sources) {
        if (!(sources.empty() && ...)) terms.push_back({name, energy});
    };
    add("bond", energies.bond, topology.bonds, topology.fene_bonds);
    add("angle", energies.angle, topology.angles, topology.cosine_angles, topology.urey_bradleys);
    add("torsion", energies.torsion, topology.torsions);
    add("improper", energies.improper, topology.impropers);
    add("cmap", energies.cmap, topology.torsion_pairs);
    add("lj14", energies.lj14, topology.scaled_pairs, topology.weighted_pairs);
    add("coulomb14", energies.coulomb14, topology.scaled_pairs, topology.weighted_pairs);
    add("restraint", energies.restraint, topology.restraints, topology.distance_restraints, topology.angle_restraints,
        topology.dihedral_restraints);
    return terms;
}

std::vector<Term> EnergyTerms::list(const Measurement& sums, const Box& box) const {
    std::vector<Term> terms = bonded_;
    Measurement bonded_sums{.bonded = sums.bonded};
    for (Term& term : terms) term.energy = bonded_sums.energy_named(term.name);
    terms.push_back({"lj", sums.lennard_jones});
    terms.push_back({"coulomb", sums.coulomb + self_energy_});
    terms.push_back({"dispersion_correction", tail_in(box).energy});
    if (has_wall_energy(system_)) terms.push_back({"wall", sums.walls});
    if (has_field_energy(system_)) terms.push_back({"field", sums.fields});
    const auto add_other = [&](const std::string& name) {
        const auto found = sums.other_energies.find(name);
        terms.push_back({name, found != sums.other_energies.end() ? found->second : 0});
    };
    if (!system_.wells.empty()) add_other(wells_term);
    if (system_.implicit_solvent) add_other("solvation");
    if (system_.implicit_solvent) add_other("surface");
    if (system_.variables.have_bias()) add_other("bias");
    for (const auto& force : system_.plugin_forces) add_other(std::string(force->name()));
    return terms;
}

double EnergyTerms::total(const Measurement& sums, const Box& box) const {
    return sums.potential() + self_energy_ + tail_in(box).energy;
}

Mat3 EnergyTerms::virial_of_centres(const Measurement& sums, const Box& box) const {
    Mat3 virial = sums.virial;
    for (int axis = 0; axis < system_.dimensions; ++axis) {
        virial[axis] += sums.constraint_group_virial[axis];
        virial[axis][axis] += tail_in(box).virial / system_.dimensions;
    }
    return virial;
}

TailCorrection EnergyTerms::tail_in(const Box& box) const {
    if (!system_.force_field.tail_correction) return {};
    const double compression = system_.box.volume() / box.volume();
    return {compression * tail_at_start_.energy + tail_at_start_.constant, compression * tail_at_start_.virial};
}

}  // namespace quadrel::md

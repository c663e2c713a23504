#include "md/reference/forces/bonded_sum.hpp"

#include <tuple>

#include "md/model/term_geometry.hpp"

namespace quadrel::md {
namespace {

/// Sums bonded terms into an Evaluation. Each `add` adds the forces and the virial, and returns the energy.
class BondedSum {
public:
    BondedSum(const System& system, const std::vector<Vec3>& positions, Evaluation& total)
        : geometry_(system.topology, system.box, positions), sets_(system.topology.restraint_sets), total_(total) {}

    /// `forces_of` takes a term's parameters, and then the vectors from each of its atoms to the next.
    template <class Term, class Forces>
    double add(const std::vector<Term>& terms, Forces forces_of) {
        double energy = 0;
        for (const Term& term : terms) {
            const auto result_of = [&](auto... links) { return forces_of(params_of(term), links...); };
            const auto links = links_of(term.atoms, imaging_of(term));
            energy += add(term.atoms, links, std::apply(result_of, links));
        }
        return energy;
    }

    template <std::size_t count>
    double add(const AtomIds<count>& atoms, const std::array<Vec3, count - 1>& links,
               const kernels::TermResult& result) {
        Vec3 place;
        for (std::size_t k = 0; k < count; ++k) {
            if (k > 0) place += links[k - 1];
            total_.forces[atoms[k]] += result.forces[k];
            total_.add_virial(place, result.forces[k]);
        }
        return result.energy;
    }

    double add(const TorsionPair& pair, const MapTable& maps) {
        const auto [a, b, c, d, e, f, g, h] = pair.atoms;
        const AtomIds<4> phi{a, b, c, d};
        const AtomIds<4> psi{e, f, g, h};
        const auto phi_links = links_of(phi, pair.imaging);
        const auto psi_links = links_of(psi, pair.imaging);
        const kernels::MapResult result = kernels::map_forces(maps.all_params[pair.map], maps.patches.data(),
                                                              dihedral_of(phi_links), dihedral_of(psi_links));
        return add(phi, phi_links, result.phi) + add(psi, psi_links, result.psi);
    }

    /// `forces_of` takes a restraint's parameters and its set's stiffness, and then the vectors as above.
    template <std::size_t count, class Forces>
    double add_restraints(const std::vector<InternalRestraint<count>>& restraints, Forces forces_of) {
        double energy = 0;
        for (const InternalRestraint<count>& restraint : restraints) {
            energy += add(std::vector{restraint}, [&](auto params, auto... links) {
                return forces_of(params, factor_of(restraint), links...);
            });
        }
        return energy;
    }

    double add(const Restraint& restraint) {
        const Vec3 offset = geometry_.offset_of(restraint);
        const kernels::RestraintParams params = params_of(restraint);
        const kernels::TermResult result = kernels::restraint_forces(params, factor_of(restraint), offset);
        total_.forces[restraint.atoms[0]] += result.forces[0];

        // Taking the symmetric part of the virial leaves out the torque on the restraint's rigid body.
        const Vec3 lever = kernels::restraint_lever(params, offset, restraint.arm);
        total_.add_virial(lever / 2, result.forces[0]);
        total_.add_virial(result.forces[0], lever / 2);
        return result.energy;
    }

    /// The vectors from each atom of a term to the next.
    template <std::size_t count>
    [[nodiscard]] std::array<Vec3, count - 1> links_of(const AtomIds<count>& atoms, Imaging imaging) const {
        std::array<Vec3, count - 1> links;
        for (std::size_t k = 1; k < count; ++k) {
            links[k - 1] = geometry_.between(atoms[k - 1], atoms[k], imaging);
        }
        return links;
    }

private:
    [[nodiscard]] static kernels::Dihedral dihedral_of(const std::array<Vec3, 3>& links) {
        const auto [ab, bc, cd] = links;
        return kernels::dihedral_of(ab, bc, cd);
    }

    template <class AnyRestraint>
    [[nodiscard]] double factor_of(const AnyRestraint& restraint) const {
        return restraint.set == no_restraint_set ? 1 : sets_[restraint.set].stiffness;
    }

    TermGeometry geometry_;
    const std::vector<RestraintSet>& sets_;
    Evaluation& total_;
};

}  // namespace

void add_bonded_terms(const System& system, const MapTable& maps, const std::vector<Vec3>& positions,
                      Evaluation& total) {
    const Topology& topology = system.topology;
    BondedSum sum(system, positions, total);
    BondedEnergies& energies = total.sums.bonded;

    energies.bond += sum.add(topology.bonds, [](auto... term) { return kernels::bond_forces(term...); });
    energies.bond += sum.add(topology.fene_bonds, [](auto... term) { return kernels::fene_forces(term...); });
    energies.angle += sum.add(topology.angles, [](auto... term) { return kernels::angle_forces(term...); });
    energies.angle +=
        sum.add(topology.cosine_angles, [](auto... term) { return kernels::cosine_angle_forces(term...); });
    energies.angle += sum.add(topology.urey_bradleys, [](auto... term) { return kernels::bond_forces(term...); });
    energies.torsion += sum.add(topology.torsions, [](auto... term) { return kernels::torsion_forces(term...); });
    energies.improper += sum.add(topology.impropers, [](auto... term) { return kernels::improper_forces(term...); });

    for (const TorsionPair& pair : topology.torsion_pairs) energies.cmap += sum.add(pair, maps);
    for (const Restraint& restraint : topology.restraints) energies.restraint += sum.add(restraint);
    energies.restraint += sum.add_restraints(topology.distance_restraints,
                                             [](auto... term) { return kernels::distance_restraint_forces(term...); });
    energies.restraint += sum.add_restraints(topology.angle_restraints,
                                             [](auto... term) { return kernels::angle_restraint_forces(term...); });
    energies.restraint += sum.add_restraints(topology.dihedral_restraints,
                                             [](auto... term) { return kernels::dihedral_restraint_forces(term...); });
    for (const ScaledPair& pair : topology.scaled_pairs) {
        const auto links = sum.links_of(pair.atoms, pair.imaging);
        const kernels::TermResult result =
            kernels::scaled_pair_forces(params_of(pair, system.force_field.coulomb), links[0]);
        energies.lj14 += sum.add(pair.atoms, links, result);
        energies.coulomb14 += result.coulomb;
    }
}

}  // namespace quadrel::md

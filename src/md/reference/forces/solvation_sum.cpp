#include "md/reference/forces/solvation_sum.hpp"

#include "md/physics/pair/scalar_pair_potential.kernel.h"
#include "md/physics/solvation/solvation.hpp"

namespace quadrel::kernels {
#include "md/physics/solvation/born_pairs.kernel.h"
}

namespace quadrel::md {

void add_solvation(const System& system, const std::vector<Vec3>& positions, Evaluation& total) {
    const ImplicitSolvent& solvent = *system.implicit_solvent;
    const std::vector<BornAtom>& atoms = solvent.atoms;
    const kernels::BornRules rules = born_rules(solvent);
    const auto descreening_of = [&](std::size_t i, std::size_t j) {
        const double r = norm(positions[i] - positions[j]);
        const Neck neck = neck_between(solvent, atoms[i].neck_class, atoms[j].neck_class);
        return i == j ? kernels::Descreening{}
                      : kernels::descreening(rules, born_sphere(solvent, i).rho, born_sphere(solvent, j).rho,
                                             atoms[j].scaled_radius, neck.distance, neck.height, r, 1 / r, false);
    };

    std::vector<kernels::BornRadius> born;
    for (std::size_t i = 0; i < atoms.size(); ++i) {
        double integral = 0;
        for (std::size_t j = 0; j < atoms.size(); ++j) integral += descreening_of(i, j).integral;
        born.push_back(kernels::born_radius(born_sphere(solvent, i), integral));
    }

    double& solvation = total.sums.energy_named("solvation");
    double& surface = total.sums.energy_named("surface");
    for (std::size_t i = 0; i < atoms.size(); ++i) {
        const auto push_apart = [&](std::size_t j, double force_over_r) {
            const Vec3 way = positions[i] - positions[j];
            total.forces[i] += force_over_r * way;
            total.forces[j] -= force_over_r * way;
            total.add_virial(way, force_over_r * way);
        };
        double by_radius = 0;
        for (std::size_t j = 0; j < atoms.size(); ++j) {
            const Vec3 way = positions[i] - positions[j];
            const double radii = born[i].radius * born[j].radius;
            const double charges = system.force_field.coulomb.constant * atoms[i].charge * atoms[j].charge;
            const kernels::PolarPair pair = kernels::polar_pair(rules, charges, radii, 1 / radii, dot(way, way));
            solvation += pair.energy / 2;
            by_radius += pair.by_radius * born[j].radius;
            push_apart(j, pair.force_over_r / 2);
        }
        surface += kernels::surface_energy(rules, born_sphere(solvent, i), born[i].radius);
        const double by_integral = kernels::energy_by_integral(rules, born_sphere(solvent, i), born[i], by_radius);
        for (std::size_t j = 0; j < atoms.size(); ++j) {
            if (j != i) push_apart(j, -by_integral * descreening_of(i, j).slope / norm(positions[i] - positions[j]));
        }
    }
}

}  // namespace quadrel::md

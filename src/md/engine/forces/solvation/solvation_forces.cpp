#include "md/engine/forces/solvation/solvation_forces.hpp"

#include <cmath>

#include "md/physics/solvation/solvation.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

StagedLoop loop_over_necks(const DeviceAtoms& atoms, const ImplicitSolvent& solvent, bool is_double) {
    if (!atoms.communicator().is_alone())
        throw InputError("one system in implicit solvent cannot be split over several ranks; use one");
    std::vector<std::uint32_t> classes;
    classes.reserve(solvent.atoms.size());
    for (const BornAtom& atom : solvent.atoms) classes.push_back(atom.neck_class);
    std::vector<double> rows;
    for (std::size_t a = 0; a < solvent.neck_classes; ++a) {
        for (std::size_t b = 0; b < solvent.neck_classes; ++b) {
            for (const Neck& neck : {neck_between(solvent, a, b), neck_between(solvent, b, a)})
                rows.insert(rows.end(), {neck.distance, neck.height});
        }
    }
    return {atoms, is_double, classes, solvent.neck_classes, rows};
}

}  // namespace

device::Source solvation_source(const kernels::BornRules& rules, bool is_double, std::size_t warp_size) {
    return engine_source("md/engine/forces/solvation/passes.gpu.h", {{"DOUBLE_PRECISION", is_double},
                                                                     {"WARP_SIZE", warp_size},
                                                                     {"HAS_NECKS", rules.has_necks},
                                                                     {"HAS_SALT", rules.kappa != 0}});
}

SolvationForces::SolvationForces(const IndexedAtoms& indexed, const System& system, bool is_double)
    : ForceTerm(indexed, PartCount{2 * StagedLoop::parts_for(indexed.device().traits(), system.size())}),
      rules_(born_rules(*system.implicit_solvent)),
      loop_(loop_over_necks(indexed.atoms(), *system.implicit_solvent, is_double)),
      program_(indexed.device().compile(solvation_source(rules_, is_double, indexed.device().traits().warp_size))),
      radii_(indexed.device().allocate<kernels::BornRadius>(system.size())) {
    std::vector<kernels::BornSphere> spheres;
    std::vector<double> sphere_payloads;
    std::vector<double> charge_payloads;
    for (const BornAtom& atom : system.implicit_solvent->atoms) {
        spheres.push_back(born_sphere(*system.implicit_solvent, spheres.size()));
        sphere_payloads.insert(sphere_payloads.end(), {atom.scaled_radius, 0, spheres.back().rho});
        charge_payloads.insert(charge_payloads.end(),
                               {std::sqrt(system.force_field.coulomb.constant) * atom.charge, 0, 0});
    }
    spheres_ = indexed.device().upload(spheres);
    sphere_payloads_ = indexed.device().upload(sphere_payloads);
    charge_payloads_ = indexed.device().upload(charge_payloads);
}

std::vector<device::Launch> SolvationForces::launches(std::uint32_t parity) const {
    const auto bind = [&](auto kernel) {
        return loop_.bind(*program_, kernel, rules_, spheres_, radii_, sphere_payloads_, charge_payloads_, forces(),
                          sums().parts(), parity);
    };
    const bool measures = parity == kernels::MEASURING;
    return {bind(QUADREL_KERNEL(find_born_radii)),
            device::starting_early(
                bind(measures ? QUADREL_KERNEL(measure_polar_forces) : QUADREL_KERNEL(find_polar_forces))),
            device::starting_early(
                bind(measures ? QUADREL_KERNEL(measure_chain_forces) : QUADREL_KERNEL(find_chain_forces)))};
}

}  // namespace quadrel::md

#include "md/engine/forces/alchemy/solute_mesh.hpp"

#include <cmath>

namespace quadrel::md {

SoluteMesh::SoluteMesh(const IndexedAtoms& indexed, const System& system, bool double_precision)
    : indexed_(indexed),
      passes_{make_pass(system, double_precision, 1, 1), make_pass(system, double_precision, 1, -1),
              make_pass(system, double_precision, 0, 1)} {}

/// `environment` and `solute` are the factors on their charges. Atoms of one class have one charge at full strength,
/// since `with_solute_apart` has parted the solute's types by charge.
SoluteMesh::Pass SoluteMesh::make_pass(const System& system, bool double_precision, double environment,
                                       double solute) const {
    const Coulomb& coulomb = system.force_field.coulomb;
    std::vector<double> charges = system.charges;
    for (double& charge : charges) charge *= environment;
    for (const std::uint32_t id : system.alchemy->solute) charges[id] = solute * system.charges[id];

    const DeviceAtoms& atoms = indexed_.atoms();
    std::vector<kernels::AtomClass> classes = atoms.classes().read();
    for (std::size_t id = 0; id < charges.size(); ++id)
        classes[atoms.class_index_of(id)].charge = std::sqrt(coulomb.constant) * charges[id];
    return {{coulomb, charges, double_precision},
            indexed_.device().upload(classes),
            {indexed_.device(), 2 * system.size()}};
}

void SoluteMesh::adopt(const Box& planned) {
    ParticleMesh::fit(mesh_, planned, indexed_, passes_.front().charges, passes_.front().classes);
}

device::Launch SoluteMesh::launch() {
    std::vector launches{mesh_->follow_box()};
    for (const Pass& pass : passes_) {
        mesh_->use_classes(pass.classes);
        launches.push_back(device::in_sequence(mesh_->find_potential(kernels::MEASURING, pass.charges, pass.sums)));
    }
    return device::in_sequence(std::move(launches));
}

std::array<device::Buffer<kernels::TermSums>, 3> SoluteMesh::sums() const {
    return {passes_[0].sums.parts(), passes_[1].sums.parts(), passes_[2].sums.parts()};
}

}  // namespace quadrel::md

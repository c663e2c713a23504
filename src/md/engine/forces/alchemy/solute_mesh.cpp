#include "md/engine/forces/alchemy/solute_mesh.hpp"

#include <cmath>

namespace quadrel::md {

SoluteMesh::SoluteMesh(const IndexedAtoms& indexed, const System& system, bool double_precision)
    : indexed_(indexed),
      passes_{make_pass(system, double_precision, 1, 1), make_pass(system, double_precision, 1, -1),
              make_pass(system, double_precision, 0, 1)},
      classes_(indexed.device().upload(passes_.front().classes)) {}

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
    return {{coulomb, charges, double_precision}, std::move(classes), {indexed_.device(), 2 * system.size()}};
}

void SoluteMesh::adopt(const Box& planned) {
    size_ = choose_mesh(passes_.front().charges.coulomb, planned);
    if (mesh_ && mesh_->size().points != size_.points) mesh_.reset();
}

SoluteMesh::Energies SoluteMesh::measure() {
    if (!mesh_) mesh_ = std::make_unique<ParticleMesh>(indexed_, passes_.front().charges, size_, classes_);
    indexed_.device().run(mesh_->follow_box());
    for (const Pass& pass : passes_) {
        classes_.write(pass.classes);
        indexed_.device().run(device::in_sequence(mesh_->find_potential(kernels::MEASURING, pass.charges, pass.sums)));
    }
    const auto energy_of = [](const Pass& pass) {
        double energy = 0;
        for (const kernels::TermSums& part : pass.sums.parts().read()) energy += part.energies[0];
        return energy;
    };
    const auto& [beside_solute, beside_negative, solute_alone] = passes_;
    return {(energy_of(beside_solute) - energy_of(beside_negative)) / 2, energy_of(solute_alone)};
}

}  // namespace quadrel::md

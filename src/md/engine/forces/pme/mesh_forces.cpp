#include "md/engine/forces/pme/mesh_forces.hpp"

#include "md/physics/integrate/barostat.hpp"

namespace quadrel::md {

// A mesh has some four waves for each atom. The parts of the sums follow from the atoms, so that they outlast a mesh.
MeshForces::MeshForces(const IndexedAtoms& indexed, const System& system, bool double_precision)
    : ForceTerm(indexed, 2 * system.size() / indexed.atoms().communicator().size()),
      charges_(system.force_field.coulomb, system.charges, double_precision) {}

void MeshForces::start(const Dynamics& dynamics) {
    const std::optional<Barostat>& barostat = dynamics.updates.barostat;
    const std::vector<Axes> coupled = barostat ? coupled_axes(*barostat) : std::vector<Axes>{};
    if (coupled == coupled_) return;
    coupled_ = coupled;
    if (mesh_) next_programs_ = mesh_->compile_next(planned_, coupled_);
}

void MeshForces::adopt(const TermPlan& plan) {
    domain_ = plan.domain;
    ParticleMesh::fit(mesh_, plan.box, indexed(), charges_, indexed().atoms().classes());
    mesh_->use_cells(plan.pairs.lists != nullptr ? plan.cells : nullptr);
    planned_ = plan.box;
    next_programs_ = mesh_->compile_next(planned_, coupled_);
}

double MeshForces::bytes_for(const Box& box) const {
    return ParticleMesh::bytes_for(choose_mesh(charges_.coulomb, box), charges_.double_precision) /
           indexed().atoms().communicator().size();
}

void MeshForces::count_in(WorkCounts& work_counts) const {
    const auto& [points, order] = mesh_->size();
    work_counts.mesh_in_double = charges_.double_precision;
    work_counts.mesh_points = 1.0 * points[0] * points[1] * points[2] / indexed().atoms().communicator().size();
    work_counts.spline_order = order;
}

}  // namespace quadrel::md

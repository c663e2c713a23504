#pragma once

#include <memory>

#include "md/engine/forces/pme/particle_mesh.hpp"
#include "md/engine/forces/term/force_term.hpp"

namespace quadrel::md {

/// PME's reciprocal-space forces as a force term. It chooses the mesh for each plan, and ParticleMesh does the work.
class MeshForces final : public ForceTerm {
public:
    MeshForces(const IndexedAtoms& indexed, const System& system, bool double_precision);

    [[nodiscard]] std::vector<std::string> energy_names() const override { return {"coulomb"}; }
    [[nodiscard]] std::vector<device::Launch> launches(std::uint32_t parity) const override {
        return mesh_->launches(parity, forces(), sums());
    }
    [[nodiscard]] bool is_urgent() const override { return true; }
    [[nodiscard]] bool needs_ghosts() const override { return false; }
    void start(const Dynamics& dynamics) override;
    void adopt(const TermPlan& plan) override;
    [[nodiscard]] device::Launch after_migration() override {
        mesh_->follow(domain_->decomposition());
        return {};
    }
    [[nodiscard]] device::Launch follow_box() const override { return mesh_->follow_box(); }
    [[nodiscard]] double bytes_for(const Box& box) const override;
    void count_in(WorkCounts& work_counts) const override;

private:
    MeshCharges charges_;
    const Domain* domain_ = nullptr;
    std::unique_ptr<ParticleMesh> mesh_;
    Box planned_;
    std::vector<Axes> coupled_;  ///< the groups of axes that the stage's barostat scales
    std::vector<std::shared_ptr<device::Program>> next_programs_;  ///< see `ParticleMesh::compile_next`
};

}  // namespace quadrel::md

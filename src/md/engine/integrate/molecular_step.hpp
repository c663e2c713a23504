#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "md/engine/constraints/update_groups.kernel.h"
#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/forces/bonded/bonded_forces.hpp"
#include "md/engine/forces/pme/particle_mesh.hpp"

namespace quadrel::md {

/// The step of a system that `is_molecular`: the other forces beside those of the pairs, then the constrained move.
class MolecularStep {
public:
    /// `double_precision` is that of the mesh. Bonded terms and constraints are always in fp64. One rank alone has no
    /// domain.
    MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision);

    /// The device memory that this takes in a box, beside that of the atoms.
    [[nodiscard]] double bytes_for(const Box& box) const;

    /// Chooses the mesh. There may be no cells. Launches made before must be dropped.
    void plan_for(const Box& box, const Cells* cells, FixedPointForceBuffer fixed_point);

    /// Call this after the host has moved the atoms or the box, with `StepControl::rebuilding` set.
    void catch_up(const Box& box);

    [[nodiscard]] bool has_sites() const { return sites_.size() > 0; }

    /// Needs `catch_up` first, or on several ranks a rebuild.
    void place_sites() const;

    /// Comes just before all positions are stretched, so that clusters keep their shapes.
    void unscale_constraint_groups(Vec3 factors) const;

    /// Ends a rebuild.
    [[nodiscard]] device::Launch note_places();

    /// Takes one step if the clock allows it, given the launch that finds the pair forces.
    /// On several ranks that is the one from `step`.
    [[nodiscard]] std::vector<device::Launch> attempt(device::Launch pairs, const kernels::IntegratorParams& integrator,
                                                      std::uint32_t parity, std::int64_t step) const;

    /// Follows a measurement of the pair forces, and leaves what `measure_atom` does. Returns partial sums.
    [[nodiscard]] std::vector<kernels::Totals> measure(const kernels::IntegratorParams& integrator) const;

    void count_in(WorkCounts& work_counts) const;

    /// Throws the RunError for `StepControl::broken_constraint_group`.
    [[noreturn]] void report_broken(std::int64_t step, std::uint32_t constraint_group) const;

private:
    MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision,
                  const std::vector<kernels::ConstraintGroup>& constraint_groups);

    template <class Kernel, class Item, class... Arguments>
    [[nodiscard]] device::Launch bind_to(const device::Buffer<Item>& list, Kernel kernel, std::size_t items,
                                         const Arguments&... rest) const;

    [[nodiscard]] std::vector<device::Launch> find_forces(std::vector<device::Launch> pairs,
                                                          const kernels::IntegratorParams& integrator,
                                                          std::uint32_t parity) const;

    [[nodiscard]] device::Launch step_constraint_groups(const kernels::IntegratorParams& integrator,
                                                        std::uint32_t parity) const;

    Domain* domain_;
    Labels labels_;
    IndexedAtoms indexed_;
    BondedForces bonded_;
    std::optional<MeshCharges> charges_;  ///< under PME
    std::unique_ptr<ParticleMesh> mesh_;
    device::Buffer<kernels::ConstraintGroup> constraint_groups_;
    device::Buffer<std::uint32_t> constraint_group_led_by_;
    kernels::UpdateGroupLayout update_group_layout_;
    device::Buffer<kernels::ConstraintGroup> update_groups_;
    device::Buffer<std::uint32_t> update_group_counts_;
    device::Buffer<kernels::SiteRule> sites_;
    device::Buffer<kernels::SiteParent> site_parents_;
    device::Buffer<std::uint32_t> companion_starts_;
    device::Buffer<std::uint32_t> companion_ids_;
};

}  // namespace quadrel::md

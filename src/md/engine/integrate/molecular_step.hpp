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

/// The time step of a system that `is_molecular`, which is one with a topology or PME.
///
/// In other systems the integrator is fused into the pair kernel. Here the pair, bonded and mesh forces are found
/// concurrently, and a later launch adds them up and moves the atoms under their constraints. This class owns the
/// bonded terms, the PME mesh, the constraint groups and the virtual sites on the device, and composes their launches
/// for DeviceEngine.
class MolecularStep {
public:
    /// `double_precision` applies to the PME mesh; bonded terms and constraints are always in fp64. `domain` is null on
    /// a single rank.
    MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision);

    /// The bytes of device memory that this object needs, beside those of DeviceAtoms. `box` sets the size of the mesh.
    [[nodiscard]] double bytes_for(const Box& box) const;

    /// Chooses the PME mesh for `box`, and adopts the cells and the fixed-point force buffer of a new plan. `cells` is
    /// null if the pair forces use no tiles. Launches made before this call must be dropped, as their buffers may be
    /// gone.
    void plan_for(const Box& box, const Cells* cells, FixedPointForceBuffer fixed_point);

    /// Fits the PME mesh to `box`, and on a single rank renews the local indices and the update groups. Call this after
    /// the host has moved the atoms or the box, with `StepControl::rebuilding` set.
    void catch_up(const Box& box);

    [[nodiscard]] bool has_sites() const { return sites_.size() > 0; }

    /// Puts the virtual sites where their parents' positions require. The local indices must be up to date, which takes
    /// `catch_up` on a single rank and a rebuild on several.
    void place_sites() const;

    /// Call this just before all positions are scaled by `factors`. It applies the inverse scaling within each
    /// constraint group, so that the groups keep their shapes and only their centres of mass are scaled.
    void unscale_constraint_groups(Vec3 factors) const;

    /// The launches that follow the sort in a rebuild: they renew the table from ids to local indices, and list the
    /// update groups. On several ranks they also check that no bonded partner is missing, and choose this rank's bonded
    /// terms.
    [[nodiscard]] device::Launch note_local_indices();

    /// The launches of one step attempt, which takes a step if the clock on the device allows it. `pairs` is the launch
    /// that finds the pair forces. `step` is used only on several ranks, where it must be the step that the attempt
    /// starts from.
    [[nodiscard]] std::vector<device::Launch> attempt(device::Launch pairs, const kernels::IntegratorParams& integrator,
                                                      std::uint32_t parity, std::int64_t step) const;

    /// Completes a measurement whose pair forces have just been found, and returns this rank's partial sums. It leaves
    /// each atom's total force in the spare positions, and its on-step velocity in the spare velocities.
    [[nodiscard]] std::vector<kernels::Totals> measure(const kernels::IntegratorParams& integrator) const;

    void count_in(WorkCounts& work_counts) const;

    /// Throws the BlowUp for constraints that could not be met in the step from `step`. `constraint_group` is the index
    /// that the device left in `StepControl::broken_constraint_group`.
    [[noreturn]] void report_broken(std::int64_t step, std::uint32_t constraint_group) const;

private:
    MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision,
                  const std::vector<kernels::ConstraintGroup>& constraint_groups);

    /// Binds a kernel whose own parameters start with `list` and its length, for `items` items of work.
    template <class Kernel, class Item, class... Arguments>
    [[nodiscard]] device::Launch bind_to(const device::Buffer<Item>& list, Kernel kernel, std::size_t items,
                                         const Arguments&... rest) const;

    /// The launches that find all forces, and pass those on virtual sites to their parents. `parity` may be
    /// `kernels::MEASURING`.
    [[nodiscard]] std::vector<device::Launch> find_forces(std::vector<device::Launch> pairs,
                                                          const kernels::IntegratorParams& integrator,
                                                          std::uint32_t parity) const;

    [[nodiscard]] device::Launch step_update_groups(const kernels::IntegratorParams& integrator,
                                                    std::uint32_t parity) const;

    Domain* domain_;
    Labels labels_;
    IndexedAtoms indexed_;
    BondedForces bonded_;
    std::optional<MeshCharges> charges_;  ///< only under PME
    std::unique_ptr<ParticleMesh> mesh_;
    device::Buffer<kernels::ConstraintGroup> constraint_groups_;
    device::Buffer<std::uint32_t> constraint_group_led_by_;  ///< by id: the group whose centre an atom is, or NO_ATOM
    kernels::UpdateGroupLayout update_group_layout_;
    device::Buffer<kernels::ConstraintGroup> update_groups_;
    device::Buffer<std::uint32_t> update_group_counts_;
    device::Buffer<kernels::SiteRule> sites_;
    device::Buffer<kernels::SiteParent> site_parents_;
    device::Buffer<std::uint32_t> companion_starts_;  ///< by id, into `companion_ids_`; only on several ranks
    device::Buffer<std::uint32_t> companion_ids_;     ///< each atom's bonded partners
};

}  // namespace quadrel::md

#pragma once

#include <functional>
#include <vector>

#include "md/engine/constraints/constraint_networks.hpp"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/integrate/constraint_tables.hpp"
#include "md/engine/integrate/force_terms.hpp"
#include "md/engine/module/step_module.hpp"
#include "md/model/atom_names.hpp"

namespace quadrel::md {

/// The time step of a system that `is_molecular`, which is one with a topology or with force terms.
///
/// In other systems the integrator is fused into the pair kernel. Here the pair forces and the force terms are found
/// concurrently, and a later launch adds them up and moves the atoms under their constraints. This class owns the force
/// terms, the constraint groups and networks, and the virtual sites on the device.
class MolecularStep final : public StepModule {
public:
    using MakeTerms = std::function<ForceTerms::List(const IndexedAtoms&)>;

    /// `domain` is null on a single rank. `constraint_groups` are those of `find_constraint_groups`. `positions` are
    /// those of the input, which only constraint networks need.
    MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, const std::vector<Vec3>& positions,
                  const std::vector<kernels::ConstraintGroup>& constraint_groups, const MakeTerms& make_terms);

    [[nodiscard]] bool has_host_callbacks() const override { return terms_.has_host_callbacks(); }
    void start(const Dynamics& dynamics) override;
    [[nodiscard]] std::optional<CellRequest> cell_request() const override;
    void adopt(const ModulePlan& plan) override;
    void reserve(const kernels::StepControl& control) override;
    [[nodiscard]] double bytes_for(const Box& box, const kernels::StepControl& control) const override;

    /// On a single rank, renews the local indices and the update groups, since there may be no rebuild to do so.
    void after_loading() override;

    void take_residents(const std::vector<std::uint32_t>& ids) override;

    /// The launch of `index_atoms`, and then those of the force terms.
    [[nodiscard]] device::Launch after_sort() override;

    /// Puts the virtual sites where their parents' positions require.
    [[nodiscard]] std::optional<device::Launch> derive_positions() const override;

    /// Applies the inverse scaling within each constraint group, so that the groups keep their shapes and only their
    /// centres of mass are scaled.
    [[nodiscard]] device::Launch before_scaling(const DeviceBox& box) const override;
    [[nodiscard]] device::Launch follow_box() const override;

    [[nodiscard]] device::Launch attempt(device::Launch so_far, const device::Launch& beside_forces,
                                         std::uint32_t parity, std::int64_t step) override;
    [[nodiscard]] device::Launch step_from_measurement() const override;
    void finish_half_kick() override;

    /// The measurement leaves each atom's total force and its on-step velocity, as `measure_atom` does.
    [[nodiscard]] device::Launch measure(device::Launch so_far, const device::Launch& after_pairs,
                                         const DeviceTotals& totals) const override;
    void add_to(Measurement& measurement, const kernels::Totals& totals) const override;

    std::vector<Observation> observe(const ObservationRequest& request) override;
    std::vector<PeriodicObservation> periodic_observations() override;

    /// Throws the BlowUp for constraints that could not be met, or a force term's own error.
    void report_failure(const kernels::StepControl& control) const override;
    void save(Snapshot& snapshot) const override;
    void restore(const Snapshot& snapshot, bool is_exact) override;
    void set_module_state(const std::string& name, const std::vector<double>& numbers) override;
    void count_in(WorkCounts& work_counts) const override;

private:
    /// Renews the table from ids to local indices, and lists the update groups. On several ranks it also finds
    /// the ghosts that those and the force terms need.
    [[nodiscard]] device::Launch index_atoms();

    /// Binds a kernel whose own parameters start with `list` and its length. `shape` may be a number of items.
    template <class Kernel, class Item, class... Arguments>
    [[nodiscard]] device::Launch bind_to(const device::Buffer<Item>& list, Kernel kernel, auto shape,
                                         const Arguments&... rest) const;

    /// The launches that follow the forces: they pass those on virtual sites to their parents, and on several ranks
    /// give the ghosts what the update groups need. `parity` may be `kernels::MEASURING`.
    [[nodiscard]] device::Launch complete_forces(std::uint32_t parity) const;

    // The parts of a step that do not find forces. The second is empty without virtual sites.
    [[nodiscard]] device::Launch move_atoms(const TermForceArrays& arrays, std::uint32_t parity) const;
    [[nodiscard]] device::Launch carry_sites(std::uint32_t parity) const;

    Domain* domain_;
    AtomNames names_;  ///< for messages, which only the first rank shows
    IndexedAtoms indexed_;

    /// Virtual sites and constraint groups need the total forces on all their atoms, so on several ranks the ghosts
    /// must get them.
    bool shares_forces_;
    ForceTerms terms_;
    bool has_sites_;  ///< on any rank
    ConstraintTables tables_;
    device::Buffer<std::uint32_t> update_group_counts_;
    std::optional<ConstraintNetworks> networks_;
    PartialSums<kernels::Symmetric> site_virials_;
    PartialSums<kernels::UpdateGroupSums> update_group_sums_;
};

}  // namespace quadrel::md

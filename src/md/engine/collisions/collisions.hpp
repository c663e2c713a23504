#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "md/engine/collisions/energies.kernel.h"
#include "md/engine/collisions/excess_accounts.hpp"
#include "md/engine/collisions/ghosts.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/module/step_module.hpp"

namespace quadrel::md {

/// The source of the collision kernels. A GPU's kernels have only the `features` of kernels::Laws that are asked for,
/// and none of what the system `lacks`, which has bits such as kernels::LACKS_WALLS.
device::Source collision_source(std::uint32_t features, std::uint32_t lacks, std::size_t warp_size);

/// Event-driven dynamics of hard spheres and hard walls: the drift of a step, with every collision in it exact. It
/// follows a force launch that has only kicked the velocities.
///
/// This class owns the device buffers and composes the launches. paths.kernel.h introduces the kernels and their terms,
/// and docs/theory.md explains the method.
class Collisions final : public StepModule {
public:
    /// `domain` is null on a single rank.
    Collisions(const DeviceAtoms& atoms, Domain* domain, const System& system);

    [[nodiscard]] std::optional<CellRequest> cell_request() const override;
    void release() override;
    void adopt(const ModulePlan& plan) override;

    /// With tiles, the size of their halos decides on a new plan. Without, the length of the contact lists does.
    bool has_outgrown_plan(const kernels::StepControl& control) override;
    void reserve(const kernels::StepControl& control) override;
    [[nodiscard]] double bytes_for(const Box& box, const kernels::StepControl& control) const override;

    /// Clears the accounts of excess energy.
    void take_new_state() override;

    /// Builds the contact lists, which are the Verlet lists of the hard cores.
    [[nodiscard]] device::Launch after_sort() override;

    void start(const Dynamics& dynamics) override;
    void grow_cores(double factor) override;

    [[nodiscard]] bool does_the_drift() const override { return true; }

    /// The launches work on the present window, and close it if its paths settle; otherwise the next attempt goes on
    /// with it. The step ends when its last window closes.
    [[nodiscard]] device::Launch attempt(device::Launch so_far, const device::Launch& beside_forces,
                                         std::uint32_t parity, std::int64_t step) override;

    /// Fills in the number of collisions so far and the virial of their impulses, and the energies of spins and wells,
    /// all summed over the ranks.
    void add_to(Measurement& measurement, const kernels::Totals& totals) const override;
    [[nodiscard]] bool measures_on_host() const override { return true; }

    /// Throws the StateError for spheres that are jammed.
    void report_failure(const kernels::StepControl& control) const override;

    /// Saves the time since each atom's last collision, the excess energies, the internal states and the window's
    /// clock.
    void save(Snapshot& snapshot) const override;
    void restore(const Snapshot& snapshot, bool is_exact) override;

    /// Counts the contacts, whose lists must be up to date.
    void count_in(WorkCounts& work_counts) const override;

private:
    /// The capacity of a contact list that answers the overflow in `control`; zero if there is none.
    [[nodiscard]] std::size_t contacts_for(const kernels::StepControl& control) const;

    /// Sizes the buffers for `capacity` contacts for each atom.
    void reserve_contacts(std::size_t capacity);

    /// Starts the atoms' totals and the window anew, from the history and each atom's time since its last collision.
    void start_from(const CollisionHistory& history, const std::vector<double>& ages) const;
    void open_window(double clock, double span) const;

    /// The launches of an attempt from its first sweep until the clock has advanced.
    [[nodiscard]] device::Launch settle();
    /// On several ranks, `share_paths` as a launch.
    [[nodiscard]] device::Launch sharing_before(std::uint32_t slot);

    /// Gives all ranks the same cut, unsettled mark and count of redone paths, so that all close the window alike.
    void agree_on_window() const;
    /// Sends the paths that have changed to their ghosts, before the sweep at `next_slot`.
    void share_paths(std::uint32_t next_slot);

    void add_core_energies(Measurement& measurement) const;

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS and FLIGHT_PARAMETERS.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    const DeviceAtoms& atoms_;
    Domain* domain_;
    const Cells* cells_ = nullptr;  ///< of the present plan
    bool has_tiles_ = false;
    std::uint32_t contact_limit_ = 64;  ///< without tiles, a longer list of contacts calls for new cells
    kernels::FlightRules rules_;
    double range_;       ///< of the cores and the wells
    double well_reach_;  ///< see `reach_of_wells`
    bool needs_lists_;   ///< false if only walls are hit and no pair force needs lists
    std::shared_ptr<device::Program> program_;
    const AtomField& impacts_;
    const AtomField* states_ = nullptr;       ///< only with kernels::WITH_INTERNAL_STATES
    std::optional<ExcessAccounts> accounts_;  ///< only if there are forces

    device::Buffer<kernels::Window> window_;
    device::Buffer<kernels::Path> paths_;
    device::Buffer<kernels::Progress> progress_;
    device::Buffer<kernels::Hull> hulls_;
    device::Buffer<kernels::Leg> legs_;
    device::Buffer<std::uint32_t> queues_;
    device::Buffer<kernels::ContactChunk> contacts_;
    device::Buffer<std::uint32_t> contact_counts_;
    device::Buffer<kernels::Impacts> impact_parts_;
    SendRecvBuffers<kernels::PathMessage> path_messages_;

    // What the kernels get without `states_` or `accounts_`.
    device::Buffer<kernels::InternalState> no_states_;
    device::Buffer<kernels::Excess> no_excesses_;
    device::Buffer<kernels::Offer> no_offers_;
    device::Buffer<std::uint32_t> no_indices_;

    // These are empty without internal states.
    device::Buffer<kernels::Aftermath> aftermaths_;
    device::Buffer<kernels::Edge> edges_;
    device::Buffer<std::uint32_t> well_starts_;
    device::Buffer<kernels::CoreEnergies> energy_parts_;
    SendRecvBuffers<kernels::AftermathMessage> aftermath_messages_;
};

}  // namespace quadrel::md

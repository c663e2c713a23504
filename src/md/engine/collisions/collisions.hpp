#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "md/engine/collisions/excess_accounts.hpp"
#include "md/engine/collisions/ghosts.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// The source of the collision kernels. Without `has_forces`, a GPU's kernels leave out all that forces need.
device::Source collision_source(bool has_forces);

/// Event-driven dynamics of hard spheres and hard walls: the drift of a step, with every collision in it exact. It
/// follows a force launch that has only kicked the velocities.
///
/// This class owns the device buffers and composes the launches. paths.kernel.h introduces the kernels and their terms,
/// and docs/theory.md explains the method.
class Collisions {
public:
    /// `domain` is null on a single rank.
    Collisions(const DeviceAtoms& atoms, Domain* domain, const System& system);

    [[nodiscard]] double largest_diameter() const { return largest_diameter_; }

    /// The device memory that the collisions take, beside that of the atoms, if each contact list has `contacts`
    /// entries.
    [[nodiscard]] double bytes_for(std::size_t contacts, std::size_t atoms) const;

    [[nodiscard]] std::size_t contact_capacity() const { return contact_capacity_; }

    /// The summed length of this rank's contact lists, for the work counts. The lists must be up to date.
    [[nodiscard]] double count_contacts() const;

    /// Sizes the buffers for `capacity` contacts for each atom. Call this before the first rebuild. A launch keeps its
    /// buffers alive, so drop the earlier launches first, or the old buffers are not freed.
    void reserve_contacts(std::size_t capacity);

    /// Builds the contact lists, which are the Verlet lists of the hard cores. It follows the sort in a rebuild.
    [[nodiscard]] device::Launch list_contacts(const Cells& cells);

    /// On several ranks, sends each atom's collision records to the ranks that are about to get the atom. Call this
    /// just before Domain::migrate.
    void migrate();

    /// On several ranks, moves each atom's collision records to the rank whose share of the ids has the atom. Call this
    /// just before the atoms are loaded anew, since loading gives each rank that share.
    void return_to_shares() const;

    /// The launches of one step attempt. They work on the present window, and close it if its paths settle; otherwise
    /// the next attempt goes on with it. The step ends when its last window closes.
    [[nodiscard]] std::vector<device::Launch> attempt(const Cells& cells, double dt);

    /// Fills in the number of collisions so far and the virial of their impulses, both summed over all ranks.
    void measure(Measurement& measurement) const;

    /// Fills in the collisions' part of a snapshot: the time since each atom's last collision, the excess energies, and
    /// the exact-restart state.
    void note_in(CollisionHistory& history, ExactRestartState& exact_restart) const;

    /// Resumes from a snapshot. With its exact-restart state, the next steps have the same bits as in the run that
    /// saved it.
    void restore(const CollisionHistory& history, const ExactRestartState& exact_restart) const;
    void restore(const CollisionHistory& history) const;

    /// Clears the accounts of excess energy. This is for a state that is set from outside, to which the last step's
    /// collisions do not apply.
    void forget_excess() const;

private:
    void open_window(double clock, double span) const;

    /// Gives all ranks the same cut, unsettled mark and count of redone paths, so that all close the window alike.
    void agree_on_window() const;
    /// Sends the paths that have changed to their ghosts, before the sweep at `next_slot`.
    void share_paths(const Cells& cells, const kernels::FlightRules& rules, std::uint32_t next_slot);

    /// Binds a kernel whose parameters start with ATOM_PARAMETERS and FLIGHT_PARAMETERS.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Cells& cells,
                                      const kernels::FlightRules& rules, const Arguments&... rest) const;

    const DeviceAtoms& atoms_;
    Domain* domain_;
    double path_budget_;
    std::size_t contact_capacity_ = 0;
    double largest_diameter_;
    double restitution_;
    bool has_walls_;
    bool is_elastic_;
    bool forces_vary_;
    bool needs_lists_;  ///< false if only walls are hit and no pair force needs lists
    std::shared_ptr<device::Program> program_;
    std::optional<ExcessAccounts> accounts_;  ///< only if there are forces

    device::Buffer<kernels::Window> window_;
    device::Buffer<kernels::Path> paths_;
    device::Buffer<kernels::Progress> progress_;
    device::Buffer<kernels::Hull> hulls_;
    device::Buffer<kernels::Leg> legs_;
    device::Buffer<std::uint32_t> queues_;
    device::Buffer<std::uint32_t> contacts_;
    device::Buffer<kernels::Impacts> impacts_;
    device::Buffer<kernels::Impacts> impact_parts_;
    device::Buffer<kernels::Excess> excesses_;  ///< the buffer of `accounts_`; empty without forces
    SendRecvBuffers<kernels::PathMessage> path_messages_;
    SendRecvBuffers<kernels::ImpactMessage> impact_messages_;
};

}  // namespace quadrel::md

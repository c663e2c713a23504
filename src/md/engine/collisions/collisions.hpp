#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "md/engine/collisions/excess_accounts.hpp"
#include "md/engine/collisions/ghosts.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

device::Source collision_source(bool has_forces);

/// The drift of a step, with every collision in it exact. It follows a force launch that has only kicked.
class Collisions {
public:
    /// One rank alone has no domain.
    Collisions(const DeviceAtoms& atoms, Domain* domain, const System& system);

    [[nodiscard]] double largest_diameter() const { return largest_diameter_; }

    /// The device memory that this takes with so many contacts for each atom, beside that of the atoms.
    [[nodiscard]] double bytes_for(std::size_t contacts, std::size_t atoms) const;

    [[nodiscard]] std::size_t contact_capacity() const { return contact_capacity_; }

    /// The lists must hold.
    [[nodiscard]] double count_contacts() const;

    /// Needed before the first rebuild. Launches made before must be dropped first, so that their buffers are freed.
    void reserve_contacts(std::size_t capacity);

    /// Follows the sort in a rebuild.
    [[nodiscard]] device::Launch list_contacts(const Cells& cells);

    /// On several ranks, the atoms' records must go where the atoms do: just before they migrate, or are loaded anew.
    void migrate();
    void return_to_shares() const;

    /// Launches that work on the present window, and close it if its paths settle. The last window ends the step.
    [[nodiscard]] std::vector<device::Launch> attempt(const Cells& cells, double dt);

    /// Fills in the totals of the collisions so far.
    void measure(Measurement& measurement) const;

    /// Fills in the ages, the excess energies, and the trail's part for collisions.
    void note_in(CollisionHistory& history, ExactRestartState& exact_restart) const;

    /// With a trail, the next steps have the same bits as in the run that left it.
    void restore(const CollisionHistory& history, const ExactRestartState& exact_restart) const;
    void restore(const CollisionHistory& history) const;

    /// For a state from outside, which the last step's collisions have nothing to do with.
    void forget_excess() const;

private:
    void open_window(double clock, double span) const;

    void agree_on_window() const;
    void share_paths(const Cells& cells, const kernels::FlightRules& rules, std::uint32_t next_slot);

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
    std::optional<ExcessAccounts> accounts_;  ///< if there are forces

    device::Buffer<kernels::Window> window_;
    device::Buffer<kernels::Path> paths_;
    device::Buffer<kernels::Progress> progress_;
    device::Buffer<kernels::Hull> hulls_;
    device::Buffer<kernels::Leg> legs_;
    device::Buffer<std::uint32_t> queues_;
    device::Buffer<std::uint32_t> contacts_;
    device::Buffer<kernels::Impacts> impacts_;
    device::Buffer<kernels::Impacts> impact_parts_;
    device::Buffer<kernels::Excess> excesses_;  ///< those of `accounts_`, or else none
    SendRecvBuffers<kernels::PathMessage> path_message_;
    SendRecvBuffers<kernels::ImpactMessage> impact_message_;
};

}  // namespace quadrel::md

#pragma once

#include <memory>
#include <vector>

#include "md/engine/constraints/network_blocks.hpp"
#include "md/engine/constraints/networks.kernel.h"
#include "md/engine/core/device_totals.hpp"
#include "md/engine/core/indexed_atoms.hpp"

namespace quadrel::md {

/// The source of the device program of networks.kernel.h.
device::Source network_source(bool work_is_local);

/// The constraint networks of a system on one rank, on the device, and the launches that act on them.
class ConstraintNetworks {
public:
    /// `networks` must not be empty. The solver is tuned for `positions`, which are by id.
    ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                       const std::vector<ConstraintNetwork>& networks, const std::vector<Vec3>& positions);

    /// Must run after the host has loaded the atoms, once they have their local indices.
    [[nodiscard]] device::Launch find_laps() const;

    /// Steps the members. It may run at the same time as the step of the update groups.
    [[nodiscard]] device::Launch step(const TermForceArrays& arrays, std::uint32_t parity) const;

    [[nodiscard]] device::Launch measure(const TermForceArrays& arrays, const DeviceTotals& totals) const;

    /// Keeps the networks' shapes through the pending scaling of `box`.
    [[nodiscard]] device::Launch unscale(const device::Buffer<kernels::BoxState>& box) const;

    /// The ids of the two atoms that StepControl::broken_constraint_group names, if it has BROKEN_LINK.
    [[nodiscard]] AtomIds<2> broken_link(std::uint32_t mark) const;

    [[nodiscard]] std::size_t member_count() const { return members_.size(); }

private:
    /// Where the solver keeps its work, and so how it is launched.
    struct Layout {
        device::Shape shape;
        std::size_t global_doubles = 0;  ///< zero if the work is in local memory
    };

    /// Sets each block's `first_work`.
    static Layout lay_out(std::vector<kernels::NetworkBlock>& blocks, const device::Traits& traits);

    ConstraintNetworks(const IndexedAtoms& indexed, const System& system,
                       const std::vector<ConstraintNetwork>& networks, NetworkBlocks tables);

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const;

    [[nodiscard]] device::Shape thread_for_each_member() const;

    /// Binds a kernel that takes TERM_FORCE_PARAMETERS, SOLVER_PARAMETERS and the solutions before the `rest`.
    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind_solver(Kernel kernel, const TermForceArrays& arrays,
                                             const Arguments&... rest) const;

    [[nodiscard]] device::Launch find_centres() const;

    const IndexedAtoms& indexed_;
    Layout layout_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::NetworkMember> members_;
    device::Buffer<std::uint32_t> network_starts_;
    device::Buffer<Vec3> laps_;
    device::Buffer<kernels::Solution> solutions_;
    device::Buffer<kernels::NetworkCentre> centres_;
    device::Buffer<kernels::NetworkBlock> blocks_;
    device::Buffer<kernels::NetworkSlot> slots_;
    device::Buffer<kernels::NetworkLink> links_;
    device::Buffer<std::uint32_t> ends_;
    device::Buffer<kernels::Coupling> couplings_;
    device::Buffer<double> global_work_;
    PartialSums<kernels::UpdateGroupSums> sums_;
};

}  // namespace quadrel::md

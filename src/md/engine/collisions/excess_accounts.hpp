#pragma once

#include <memory>
#include <vector>

#include "md/engine/collisions/repayment.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// The spheres' accounts of excess energy on the device, for collisions under forces.
///
/// A collision in the middle of a step cannot know the forces at the step's end, and so makes a small error in the
/// energy: the excess. Each sphere books its part in an account, and repays it at the start of the next step.
/// md/physics/collision/excess.kernel.h has the formulas.
class ExcessAccounts {
public:
    static constexpr std::size_t bytes_per_atom = sizeof(kernels::Excess) + sizeof(kernels::Offer);

    /// `program` has the kernels of repayment.kernel.h. `domain` is null on a single rank.
    ExcessAccounts(const DeviceAtoms& atoms, Domain* domain, std::shared_ptr<device::Program> program,
                   const System& system);

    /// The accounts, indexed by atom id. The flight's kernels book their collisions in them.
    [[nodiscard]] const device::Buffer<kernels::Excess>& excesses() const { return excesses_; }

    /// The launches that repay the last step's excess, between the kick and the flight. The virial of their impulses is
    /// added to `impacts`.
    [[nodiscard]] device::Launch repay(const Cells& cells, double dt, double largest_diameter,
                                       const device::Buffer<kernels::Impacts>& impacts);

    /// On several ranks, sends each account to the ranks that are about to get its atom, just before Domain::migrate.
    void migrate();

    /// Moves each account to the rank whose share of the ids has its atom, just before the atoms are loaded anew.
    void return_to_shares() const;

    /// The accounts of this rank's share of the ids, as a snapshot holds them. They are read and restored only between
    /// steps. Restoring no rows means that no sphere owes anything.
    [[nodiscard]] std::vector<ExcessRow> rows() const;
    void restore(const std::vector<ExcessRow>& rows) const;

private:
    void share_with_ghosts(const Cells& cells);
    void unpack_messages() const;

    const DeviceAtoms& atoms_;
    Domain* domain_;
    std::shared_ptr<device::Program> program_;
    std::vector<double> masses_;  ///< of this rank's share of the ids
    device::Buffer<kernels::Excess> excesses_;
    device::Buffer<kernels::Offer> offers_;
    SendRecvBuffers<kernels::ExcessMessage> messages_;
};

}  // namespace quadrel::md

#pragma once

#include <memory>
#include <vector>

#include "md/engine/collisions/repayment.kernel.h"
#include "md/engine/decomposition/domain.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// The spheres' accounts of excess energy on the device, for collisions under forces. See collision/excess.kernel.h.
class ExcessAccounts {
public:
    static constexpr std::size_t bytes_per_atom = sizeof(kernels::Excess) + sizeof(kernels::Offer);

    /// `program` has the kernels of repayment.kernel.h. One rank alone has no domain.
    ExcessAccounts(const DeviceAtoms& atoms, Domain* domain, std::shared_ptr<device::Program> program,
                   const System& system);

    /// By id. The flight books its collisions in these.
    [[nodiscard]] const device::Buffer<kernels::Excess>& excesses() const { return excesses_; }

    /// The launches between the kick and the flight. The virial of their impulses goes to `impacts`.
    [[nodiscard]] device::Launch repay(const Cells& cells, double dt, double largest_diameter,
                                       const device::Buffer<kernels::Impacts>& impacts);

    /// As in Collisions.
    void migrate();
    void return_to_shares() const;

    /// Between steps, for this rank's share of the ids. With no rows, nobody owes anything.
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
    SendRecvBuffers<kernels::ExcessMessage> message_;
};

}  // namespace quadrel::md

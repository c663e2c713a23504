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
    /// `program` has the kernels of repayment.kernel.h. `domain` is null on a single rank.
    ExcessAccounts(const DeviceAtoms& atoms, Domain* domain, std::shared_ptr<device::Program> program,
                   const System& system);

    /// The accounts, in which the flight's kernels book their collisions.
    [[nodiscard]] device::Buffer<kernels::Excess> excesses() const { return excesses_.records<kernels::Excess>(); }

    /// What the spheres that collided in the last step tell their partners.
    [[nodiscard]] device::Buffer<kernels::Offer> offers() const { return offers_.records<kernels::Offer>(); }

    /// By id, for `record_index_of_id`. Empty on a single rank, and otherwise renewed by `after_sort`.
    [[nodiscard]] const device::Buffer<std::uint32_t>& local_indices() const { return local_indices_; }
    [[nodiscard]] device::Launch after_sort() const;

    /// The launches that repay the last step's excess, between the kick and the flight. The virial of their impulses is
    /// added to `impacts`. The contact lists have every pair that was within `listed_range` when they were made. On a
    /// single rank they only make the offers, and outline_flights does the rest.
    [[nodiscard]] device::Launch repay(double dt, double listed_range, const device::Buffer<kernels::Impacts>& impacts);

    /// The accounts of this rank's share of the ids, as a snapshot holds them. They are read and restored only between
    /// steps. Restoring no rows means that no sphere owes anything.
    [[nodiscard]] std::vector<ExcessRow> rows() const;
    void restore(const std::vector<ExcessRow>& rows) const;

private:
    const DeviceAtoms& atoms_;
    Domain* domain_;
    std::shared_ptr<device::Program> program_;
    std::vector<double> masses_;  ///< of this rank's share of the ids
    const AtomField& excesses_;
    const AtomField& offers_;
    device::Buffer<std::uint32_t> local_indices_;
};

}  // namespace quadrel::md

#include "md/engine/collisions/excess_accounts.hpp"

#include "md/physics/collision/excess.hpp"

namespace quadrel::md {

ExcessAccounts::ExcessAccounts(const DeviceAtoms& atoms, Domain* domain, std::shared_ptr<device::Program> program,
                               const System& system)
    : atoms_(atoms),
      domain_(domain),
      program_(std::move(program)),
      masses_(comm::cut_out(system.masses, atoms.communicator().share_of(system.size()))),
      excesses_(atoms.fields().add<kernels::Excess>({"excess_account", FieldSpec::Index::id, true})),
      offers_(atoms.fields().add<kernels::Offer>({"excess_offer", FieldSpec::Index::id, true})),
      local_indices_(atoms.device().upload(std::vector(domain != nullptr ? system.size() : 0, NO_ATOM))) {}

device::Launch ExcessAccounts::after_sort() const {
    if (domain_ == nullptr) return {};
    return atoms_.bind(*program_, QUADREL_KERNEL(index_spheres), atoms_.device().shape_for_items(atoms_.size()),
                       local_indices_);
}

device::Launch ExcessAccounts::repay(double dt, double listed_range, const device::Buffer<kernels::Impacts>& impacts) {
    device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    by_atom.starts_early = true;

    device::Launch book = atoms_.bind(*program_, QUADREL_KERNEL(book_forces), by_atom, excesses(), offers(), dt);
    if (domain_ == nullptr) return book;

    // A pair repays only if each sphere's rank has a ghost of the other. Two spheres only move apart
    // after their last collision. So if they are within the range of the contact lists at present, they were within it
    // at every rebuild since the collision, and those rebuilds made the ghosts.
    return device::in_sequence({std::move(book), domain_->ghosts().share_fields({&excesses_, &offers_}),
                                atoms_.bind(*program_, QUADREL_KERNEL(repay_excess), by_atom, excesses(), offers(),
                                            local_indices_, impacts, listed_range)});
}

std::vector<ExcessRow> ExcessAccounts::rows() const {
    return rows_of(atoms_.fields().read<kernels::Excess>(excesses_));
}

void ExcessAccounts::restore(const std::vector<ExcessRow>& rows) const {
    atoms_.fields().write(excesses_, excesses_of(rows, masses_));
}

}  // namespace quadrel::md

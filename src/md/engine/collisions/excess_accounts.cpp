#include "md/engine/collisions/excess_accounts.hpp"

#include "md/engine/collisions/records_by_id.hpp"
#include "md/physics/collision/excess.hpp"

namespace quadrel::md {

ExcessAccounts::ExcessAccounts(const DeviceAtoms& atoms, Domain* domain, std::shared_ptr<device::Program> program,
                               const System& system)
    : atoms_(atoms),
      domain_(domain),
      program_(std::move(program)),
      masses_(comm::cut_out(system.masses, atoms.communicator().share_of(system.size()))),
      excesses_(atoms.device().allocate<kernels::Excess>(system.size())),
      offers_(atoms.device().upload(std::vector<kernels::Offer>(system.size()))) {}

device::Launch ExcessAccounts::repay(const Cells& cells, double dt, double largest_diameter,
                                     const device::Buffer<kernels::Impacts>& impacts) {
    device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    by_atom.starts_early = true;

    // On several ranks, a pair repays only if each sphere's rank has a ghost of the other. Two spheres only move apart
    // after their last collision. So if they are within the range of the contact lists at present, they were within it
    // at every rebuild since the collision, and those rebuilds made the ghosts.
    const double longest_line = domain_ != nullptr ? largest_diameter + 2 * cells.half_skin() : no_cutoff;
    return device::in_sequence(
        {atoms_.bind(*program_, QUADREL_KERNEL(book_forces), by_atom, excesses_, offers_, dt),
         domain_ != nullptr ? device::host_callback([this, &cells] { share_with_ghosts(cells); }) : device::Launch{},
         atoms_.bind(*program_, QUADREL_KERNEL(repay_excess), by_atom, excesses_, offers_, impacts, longest_line)});
}

void ExcessAccounts::share_with_ghosts(const Cells& cells) {
    const std::uint32_t links = domain_->outward_link_count();
    domain_->exchanger().exchange(messages_, [&](const auto&... packing) {
        return atoms_.bind(*program_, QUADREL_KERNEL(pack_excess_for_ghosts), atoms_.device().shape_for_items(links),
                           excesses_, offers_, cells.starts(), domain_->outward_links(), links, packing...);
    });
    unpack_messages();
}

void ExcessAccounts::migrate() {
    domain_->send_with_atoms(messages_, *program_, QUADREL_KERNEL(pack_excess_with_atoms), excesses_, offers_);
    unpack_messages();
}

void ExcessAccounts::unpack_messages() const {
    const auto count = static_cast<std::uint32_t>(messages_.received.foreign());
    atoms_.device().run(program_->bind(QUADREL_KERNEL(unpack_excess), atoms_.device().shape_for_items(count), excesses_,
                                       offers_, messages_.receive_buffer, count));
}

void ExcessAccounts::return_to_shares() const {
    write_share(atoms_, excesses_, read_share(atoms_, excesses_));
}

std::vector<ExcessRow> ExcessAccounts::rows() const {
    return rows_of(read_share(atoms_, excesses_));
}

void ExcessAccounts::restore(const std::vector<ExcessRow>& rows) const {
    write_share(atoms_, excesses_, excesses_of(rows, masses_));
}

}  // namespace quadrel::md

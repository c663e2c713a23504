#include "md/engine/decomposition/ghosts.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "md/engine/decomposition/ghosts.kernel.h"

namespace quadrel::md {

Ghosts::Ghosts(const DeviceAtoms& atoms, std::shared_ptr<device::Program> program)
    : atoms_(atoms), program_(std::move(program)), exchanger_(atoms.device(), atoms.communicator()) {}

void Ghosts::link(const Cells& cells, const NeighbourLists* lists, const kernels::DomainLayout& layout,
                  const device::Buffer<int>& owners) {
    device::Device& device = atoms_.device();
    const auto list_ends = [&](Ends& ends, const auto& links, const RankCounts& by_rank, int are_outward) {
        ends.by_rank = by_rank;
        exchanger_.reserve(ends.indices, ends.count());
        device.run(program_->bind(QUADREL_KERNEL(list_link_ends), device.shape_for_items(ends.count()), cells.starts(),
                                  links, ends.count(), are_outward, ends.indices));
    };
    const auto link_flagged = [&](Links& made, std::uint32_t flag) {
        exchanger_.exchange(made.links, [&](const auto&... packing) {
            return atoms_.bind(*program_, QUADREL_KERNEL(pack_links), device.shape_for_items(atoms_.size()), layout,
                               owners, cells.starts(), cells.own_scratch().cell_slots, cells.own_scratch().sort_entries,
                               flag, packing...);
        });
        list_ends(made.originals, made.links.receive_buffer, made.links.received, 1);
        list_ends(made.ghosts, made.links.send_buffer, made.links.sent, 0);
    };
    constexpr std::size_t group_size = 128;
    if (lists != nullptr)
        device.run(lists->bind(*program_, QUADREL_KERNEL(flag_ghosts_in_halos), AtomsCovered::outer, group_size, 0));
    link_flagged(in_use_, lists != nullptr ? kernels::GHOST_IN_USE : kernels::GHOST);
    if (has_partners_) link_flagged(partners_, kernels::GHOST_PARTNER);

    // Launches hold on to the buffers, so these get the room for the widest message at once: a vector for each link in
    // use, or two for each partner.
    const auto most = [](const Links& of) { return std::size_t{std::max(of.originals.count(), of.ghosts.count())}; };
    for (device::Buffer<double>* message : {&outgoing_, &incoming_})
        exchanger_.reserve(*message, 3 * std::max(most(in_use_), 2 * most(partners_)));
}

device::Launch Ghosts::for_each_array(auto kernel, const Arrays& arrays, std::uint32_t planes, const Ends& ends,
                                      comm::Share links, const device::Buffer<double>& message) const {
    const auto stride = static_cast<std::uint32_t>(planes * arrays.size());
    QUADREL_ASSERT(stride * links.end <= message.size());
    std::vector<device::Launch> launches;
    for (std::uint32_t column = 0; links.size() > 0 && column < stride; column += planes) {
        launches.push_back(program_->bind(kernel, atoms_.device().shape_for_items(links.size()),
                                          arrays[column / planes], static_cast<std::uint32_t>(atoms_.size()), planes,
                                          ends.indices, static_cast<std::uint32_t>(links.first),
                                          static_cast<std::uint32_t>(links.end), message, stride, column));
    }
    return device::in_sequence(std::move(launches));
}

device::Launch Ghosts::send(const Arrays& arrays, std::uint32_t planes, const Ends& from, const Ends& to,
                            device::Launch meanwhile) {
    const Exchanger::Load out = Exchanger::by_rank(outgoing_, from.by_rank, planes * arrays.size());
    const Exchanger::Load in = Exchanger::by_rank(incoming_, to.by_rank, planes * arrays.size());
    return device::in_sequence(
        {for_each_array(QUADREL_KERNEL(pack_ghosts), arrays, planes, from, {0, from.count()}, outgoing_),
         device::host_callback([=, this] { exchanger_.start(out, in); }), std::move(meanwhile),
         device::awaiting_callback([this] { exchanger_.finish(); })});
}

device::Launch Ghosts::share(const Links& links, const Arrays& arrays, device::Launch meanwhile) {
    return device::in_sequence(
        {send(arrays, 3, links.originals, links.ghosts, std::move(meanwhile)),
         for_each_array(QUADREL_KERNEL(unpack_ghosts), arrays, 3, links.ghosts, {0, links.ghosts.count()}, incoming_)});
}

device::Launch Ghosts::share(const Arrays& arrays, device::Launch meanwhile) {
    return share(in_use_, arrays, std::move(meanwhile));
}

device::Launch Ghosts::share_with_partners(const Arrays& arrays) {
    return share(partners_, arrays, {});
}

device::Launch Ghosts::share_fields(const Fields& fields) {
    return device::host_callback([=, this] {
        const auto copy = [&](const Ends& ends, int is_unpacking) {
            return [&, is_unpacking](const auto&... field) {
                atoms_.device().run(program_->bind(QUADREL_KERNEL(copy_field_of_ghosts),
                                                   atoms_.device().shape_for_items(ends.count()), ends.indices,
                                                   ends.count(), is_unpacking, field...));
            };
        };
        field_messages_.send(exchanger_, fields, in_use_.originals.by_rank, in_use_.ghosts.by_rank,
                             copy(in_use_.originals, 0));
        FieldMessages::for_each_field(fields, field_messages_.incoming, copy(in_use_.ghosts, 1));
    });
}

device::Launch Ghosts::clear_forces() const {
    const Ends& ghosts = in_use_.ghosts;
    return atoms_.bind(*program_, QUADREL_KERNEL(clear_ghost_forces), atoms_.device().shape_for_items(ghosts.count()),
                       ghosts.indices, ghosts.count());
}

device::Launch Ghosts::return_sums(const device::Buffer<double>& sums, std::size_t planes) {
    std::vector launches{send({sums}, planes, in_use_.ghosts, in_use_.originals, {})};
    for (comm::Share links; const std::uint64_t count : in_use_.originals.by_rank.counts) {
        links = {links.end, links.end + count};
        if (count == 0) continue;
        launches.push_back(
            for_each_array(QUADREL_KERNEL(add_returned_sums), {sums}, planes, in_use_.originals, links, incoming_));
    }
    return device::in_sequence(std::move(launches));
}

}  // namespace quadrel::md

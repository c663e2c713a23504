#pragma once

#include <memory>
#include <vector>

#include "md/engine/decomposition/field_messages.hpp"
#include "md/engine/decomposition/packing.kernel.h"
#include "md/engine/neighbour/neighbour_lists.hpp"

namespace quadrel::md {

/// The messages between a rank's atoms and their ghosts on other ranks: values go out, and sums of forces return.
///
/// A rebuild gives a rank ghosts on all sides, since a bonded term may reach any way. Half lists need only about half
/// of them, so a step serves only those that the rebuild has flagged; see `Tag`.
///
/// The launches have host callbacks, which all ranks must run together. They hold until the next rebuild.
class Ghosts {
public:
    using Arrays = std::vector<device::Buffer<double>>;  ///< each laid out as kernels::Vectors
    using Fields = FieldMessages::Fields;

    Ghosts(const DeviceAtoms& atoms, std::shared_ptr<device::Program> program);

    /// From now on, `link` also links the ghosts that are flagged as partners.
    void expect_partners() { has_partners_ = true; }

    /// Ends a rebuild: tells the owners where the sort has put the ghosts. With `lists`, only the ghosts in their tile
    /// halos count as in use, and those that force terms have flagged. Without, all do.
    void link(const Cells& cells, const NeighbourLists* lists, const kernels::DomainLayout& layout,
              const device::Buffer<int>& owners);

    /// Copies the values that the atoms have in `arrays` to their ghosts in use. `meanwhile` runs while they travel,
    /// and must not need the ghosts' values.
    [[nodiscard]] device::Launch share(const Arrays& arrays, device::Launch meanwhile = {});
    [[nodiscard]] device::Launch share_with_partners(const Arrays& arrays);
    [[nodiscard]] device::Launch share_fields(const Fields& fields);

    /// Zeroes `Atoms::forces` for the ghosts in use.
    [[nodiscard]] device::Launch clear_forces() const;

    /// Adds the ghosts' numbers in `sums` to those of their originals, in the order of the ranks. `sums` is `planes`
    /// arrays end to end, each with a number for every atom.
    [[nodiscard]] device::Launch return_sums(const device::Buffer<double>& sums, std::size_t planes = 3);

    [[nodiscard]] Exchanger& exchanger() { return exchanger_; }

    /// One link for each ghost in use that another rank has of one of this rank's atoms.
    [[nodiscard]] const device::Buffer<kernels::GhostLink>& outward_links() const {
        return in_use_.links.receive_buffer;
    }
    [[nodiscard]] std::uint32_t outward_link_count() const { return in_use_.originals.count(); }

private:
    /// The local indices at this rank's ends of some links, grouped by the rank at the other end.
    struct Ends {
        device::Buffer<std::uint32_t> indices;
        RankCounts by_rank;

        [[nodiscard]] std::uint32_t count() const { return by_rank.foreign(); }
    };

    struct Links {
        SendRecvBuffers<kernels::GhostLink> links;  ///< sent by the ranks that have the ghosts to the atoms' owners
        Ends originals;
        Ends ghosts;
    };

    /// Sends the numbers in `arrays` from one end of the links to the other, and leaves them in `incoming_`.
    [[nodiscard]] device::Launch send(const Arrays& arrays, std::uint32_t planes, const Ends& from, const Ends& to,
                                      device::Launch meanwhile);
    [[nodiscard]] device::Launch share(const Links& links, const Arrays& arrays, device::Launch meanwhile);

    /// Binds a kernel that has LINKED_NUMBERS_PARAMETERS, once for each of the arrays.
    [[nodiscard]] device::Launch for_each_array(auto kernel, const Arrays& arrays, std::uint32_t planes,
                                                const Ends& ends, comm::Share links,
                                                const device::Buffer<double>& message) const;

    const DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    Exchanger exchanger_;
    bool has_partners_ = false;
    Links in_use_;
    Links partners_;
    device::Buffer<double> outgoing_;
    device::Buffer<double> incoming_;
    FieldMessages field_messages_;
};

}  // namespace quadrel::md

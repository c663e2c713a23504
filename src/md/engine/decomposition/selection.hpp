#pragma once

#include <memory>
#include <vector>

#include "md/engine/neighbour/prefix_sum.hpp"

namespace quadrel::md {

/// The items of a table that this rank works on until the next rebuild, in the table's order. It owns the buffers
/// behind SELECTION_PARAMETERS (core/selection.kernel.h). On one rank kernels take all items, and those buffers are
/// empty.
class Selection {
public:
    Selection(const DeviceAtoms& atoms, std::size_t items);

    /// A rebuild sets the flags of the items that it selects to 1, and then runs `list`, which clears them again.
    [[nodiscard]] const device::Buffer<std::uint32_t>& flags() const { return flags_->counts(); }
    [[nodiscard]] device::Launch list() const;

    [[nodiscard]] const device::Buffer<std::uint32_t>& selected() const { return selected_; }
    [[nodiscard]] const device::Buffer<std::uint32_t>& selected_before() const {
        return flags_ ? flags_->starts() : selected_;
    }

private:
    const DeviceAtoms* atoms_;
    std::unique_ptr<PrefixSum> flags_;
    device::Buffer<std::uint32_t> selected_;
    std::shared_ptr<device::Program> program_;
};

}  // namespace quadrel::md

#include "md/engine/neighbour/exclusions.hpp"

#include "md/engine/core/device_atoms.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// An atom with no excluded partners gets its own id as `lowest` and `highest`, which keeps the range of ids that the
/// cluster search must check as narrow as can be.
kernels::ExclusionRange exclusion_range_of(const Partners& partners, std::uint32_t id) {
    const auto first = static_cast<std::uint32_t>(partners.starts()[id]);
    const auto count = static_cast<std::uint32_t>(partners.starts()[id + 1] - first);
    if (count == 0) return {first, 0, id, id, 0};

    const auto ids = std::span(partners.ids()).subspan(first, count);
    kernels::ExclusionRange exclusion_range{first, count, ids.front(), ids.back(), 0};
    for (const std::uint32_t other : ids) {
        if (other - exclusion_range.lowest < 64)
            exclusion_range.near_lowest |= std::uint64_t{1} << (other - exclusion_range.lowest);
    }
    return exclusion_range;
}

}  // namespace

Exclusions::Exclusions(device::Device& device, const System& system) {
    std::vector<kernels::ExclusionRange> by_id(is_molecular(system) ? system.size() : 0);
    const Partners partners(system.topology.exclusions, by_id.size());
    for (std::uint32_t id = 0; id < by_id.size(); ++id) by_id[id] = exclusion_range_of(partners, id);
    exclusion_ranges = device.upload(by_id);
    ids = device.upload(partners.ids());
}

}  // namespace quadrel::md

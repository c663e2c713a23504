#include "md/engine/neighbour/exclusions.hpp"

#include <map>

#include "md/engine/core/device_atoms.hpp"
#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

/// The pattern of partners that lie at these `distances` in id from their atom. Their offsets are added to `offsets`.
kernels::ExclusionPattern add_pattern(const std::vector<int>& distances, std::vector<std::uint32_t>& offsets) {
    kernels::ExclusionPattern pattern{};
    if (distances.empty()) return pattern;
    pattern.lowest = distances.front();
    pattern.span = distances.back() - pattern.lowest;
    pattern.first = offsets.size();
    pattern.count = distances.size();
    for (const int distance : distances) {
        const std::uint32_t offset = offsets.emplace_back(distance - pattern.lowest);
        if (offset < 64) pattern.near_lowest |= std::uint64_t{1} << offset;
    }
    return pattern;
}

}  // namespace

Exclusions::Exclusions(device::Device& device, const System& system) {
    std::vector<std::uint32_t> numbers(is_molecular(system) ? system.size() : 0);
    const Partners partners(system.topology.exclusions, numbers.size());
    std::map<std::vector<int>, std::uint32_t> known;
    std::vector<kernels::ExclusionPattern> distinct;
    std::vector<std::uint32_t> offsets;
    std::vector<int> distances;
    for (std::uint32_t id = 0; id < numbers.size(); ++id) {
        distances.clear();
        for (const std::uint32_t partner : partners.of(id)) distances.push_back(static_cast<int>(partner - id));
        const auto [entry, is_new] = known.try_emplace(distances, distinct.size());
        if (is_new) distinct.push_back(add_pattern(distances, offsets));
        numbers[id] = entry->second;
    }
    pattern_numbers = device.upload(numbers);
    patterns = device.upload(distinct);
    partner_offsets = device.upload(offsets);
}

}  // namespace quadrel::md

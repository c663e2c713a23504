#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "base/vec3.hpp"
#include "comm/exchange.hpp"

namespace quadrel::md {

/// The positions of all atoms, of which each rank has its share. Every rank must ask the same, and gets one answer.
struct DistributedPositions {
    const std::vector<Vec3>& positions;
    std::size_t size;  ///< in all
    comm::Communicator& communicator;

    [[nodiscard]] Vec3 first() const {
        Vec3 position = communicator.is_first() ? positions.front() : Vec3{};
        comm::broadcast(communicator, position);
        return position;
    }

    /// Of a function of the position.
    [[nodiscard]] double largest(const auto& measure) const {
        double most = -std::numeric_limits<double>::infinity();
        for (const Vec3& position : positions) most = std::max(most, measure(position));
        return std::ranges::max(comm::from_all(communicator, most));
    }

    /// How many atoms are in each bin.
    [[nodiscard]] std::vector<std::int64_t> histogram(std::size_t bins, const auto& bin_of) const {
        std::vector<std::int64_t> counts(bins);
        for (const Vec3& position : positions) ++counts[bin_of(position)];
        communicator.allreduce_sum(std::span(counts));
        return counts;
    }
};

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "base/vec3.hpp"
#include "comm/exchange.hpp"

namespace quadrel::md {

/// A view of the positions of all atoms, of which each rank holds its share, for the planner to take statistics from.
/// The methods are collective: every rank must make the same calls in the same order, and all get the same answer.
struct DistributedPositions {
    const std::vector<Vec3>& positions;  ///< this rank's share
    std::size_t size;                    ///< the number of atoms on all ranks together
    comm::Communicator& communicator;

    /// The position of the first rank's first atom.
    [[nodiscard]] Vec3 first() const {
        Vec3 position = communicator.is_first() ? positions.front() : Vec3{};
        comm::broadcast(communicator, position);
        return position;
    }

    /// The largest value of `measure(position)` over all atoms.
    [[nodiscard]] double largest(const auto& measure) const {
        double most = -std::numeric_limits<double>::infinity();
        for (const Vec3& position : positions) most = std::max(most, measure(position));
        return std::ranges::max(comm::from_all(communicator, most));
    }

    /// How many atoms of all ranks fall in each bin, where `bin_of(position)` gives an atom's bin.
    [[nodiscard]] std::vector<std::int64_t> histogram(std::size_t bins, const auto& bin_of) const {
        std::vector<std::int64_t> counts(bins);
        for (const Vec3& position : positions) ++counts[bin_of(position)];
        communicator.allreduce_sum(std::span(counts));
        return counts;
    }
};

}  // namespace quadrel::md

// What the replicas of a set do together, every so many steps. A round opens the step that it falls on.
#pragma once

#include <functional>

#include "md/run/replicas/replica_set.hpp"

namespace quadrel::md {

/// How a round gets at a replica, by its index.
struct RoundAccess {
    std::function<Stepper&(std::size_t)> stepper;

    /// Must have the change act on the stepper.
    std::function<void(std::size_t, std::function<void(Stepper&)>)> intervene;
};

inline bool is_round_of(std::int64_t interval, std::int64_t step) {
    return interval > 0 && step > 0 && step % interval == 0;
}

/// The first step after this one with a round of either kind: of exchanges, or of hills.
inline std::int64_t next_round(const ReplicaPlan& plan, std::int64_t step) {
    return std::min(next_multiple(step, plan.exchange_every), next_multiple(step, plan.shared_hill_every));
}

/// Every rank gets what `find` gives for the replicas of all ranks, by number. `find` takes an index, and `T` has
/// nothing but doubles.
template <class T>
std::vector<T> from_all_replicas(ReplicaSet& set, const std::function<T(std::size_t)>& find) {
    std::vector<T> values(set.plan().count);
    set.for_each([&](std::size_t index) { values[set.number_of(index)] = find(index); });
    set.ranks().allreduce_sum(
        std::span(reinterpret_cast<double*>(values.data()), reinterpret_cast<double*>(values.data() + values.size())));
    return values;
}

/// Multiple walkers of metadynamics (Raiteri and others, J. Phys. Chem. B 110, 3533). Each adds the hills of all to its
/// grid, in the same order, so the grids stay the same. All replicas must be at one step, and every rank must call
/// this.
void share_hills(ReplicaSet& set, const RoundAccess& access);

}  // namespace quadrel::md

#pragma once

#include <optional>

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// The folders of the replicas have three digits.
inline constexpr std::size_t max_replicas = 1000;

/// Reads [replicas], if there is one, and gives the run file's other keys the values of this replica. If the table
/// does not tell how many there are, the count is zero, for the states of a free energy to fill in.
std::optional<ReplicaPlan> apply_replica_table(Setting& run_file, std::size_t replica);

/// Throws InputError if nothing has filled it in, or if it is too small for an exchange. `table` is [replicas], or
/// null.
void check_replica_count(const Setting* table, const ReplicaPlan& plan);

/// The first replica has the run's seed. The others have seeds that follow from it at random, so that two sets with
/// neighbouring seeds have no replica in common.
std::uint64_t seed_of_replica(const std::optional<ReplicaPlan>& plan, std::uint64_t seed, std::size_t replica);

}  // namespace quadrel::md

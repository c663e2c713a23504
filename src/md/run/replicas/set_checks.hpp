#pragma once

#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// Throws InputError, naming the key at fault, unless the replica with this number has the topology of the `first`, and
/// suits an exchange if the set has any.
void check_replica(const RunSpec& first, const RunSpec& replica, std::size_t number);

/// Whether all replicas give any one configuration the same potential energy.
bool share_a_potential(const ReplicaPlan& plan);

}  // namespace quadrel::md

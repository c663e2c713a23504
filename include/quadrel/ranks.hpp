#pragma once

#include <functional>

namespace quadrel {

/// Calls `program`, and returns its exit status.
///
/// Under `mpirun` it starts MPI, and calls `program` on the first rank only. The other ranks share the work of each
/// simulation that it makes, of which only the latest may be used. A status other than 0, or an exception, ends them
/// all. Throws InputError if MPI cannot be started.
int on_all_ranks(const std::function<int()>& program);

}  // namespace quadrel

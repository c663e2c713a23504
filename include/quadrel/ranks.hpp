#pragma once

#include <functional>
#include <string>
#include <vector>

namespace quadrel {

/// Calls `program`, and returns its exit status.
///
/// Under `mpirun` it starts MPI, unless the environment has QUADREL_MPI=off, and calls `program` on the first rank
/// only. The other ranks share the work of each simulation that it makes, of which only the latest may be used. A
/// status other than 0, or an exception, ends them all. So do `arguments` that are not the same on every rank, since
/// only the first rank's could be followed. Throws InputError if MPI cannot be started.
int on_all_ranks(const std::function<int()>& program, const std::vector<std::string>& arguments = {});

}  // namespace quadrel

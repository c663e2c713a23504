#pragma once

#include <string>

#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// The standard case of this name, or else the run file at this path. Throws InputError if it is neither.
RunSpec read_bench_subject(const std::string& subject, const Amendments& amendments = {},
                           comm::Communicator& group = comm::Communicator::alone());

}  // namespace quadrel::md

#pragma once

#include <string>

#include "quadrel/error.hpp"

/// Checks an invariant that the code around it relies on. A failure is a bug in Quadrel and never the user's fault: bad
/// input gets an InputError before it comes this far. The check stays on in release builds, so keep it out of the loops
/// over atoms. It is for host code only.
#define QUADREL_ASSERT(condition) ((condition) ? void() : ::quadrel::fail_assertion(#condition, __func__))

namespace quadrel {

[[noreturn]] inline void fail_assertion(const char* condition, const char* function) {
    throw RunError(std::string("this is a bug in Quadrel, please report it: ") + function + " expects " + condition);
}

}  // namespace quadrel

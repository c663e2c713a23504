#pragma once

#include <functional>
#include <string>

namespace quadrel::md {

/// Takes a line that is meant for the user.
using Log = std::function<void(const std::string&)>;

/// The `Log` that discards every line.
inline void keep_quiet(const std::string& /*line*/) {}

}  // namespace quadrel::md

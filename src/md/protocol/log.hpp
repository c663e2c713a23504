#pragma once

#include <functional>
#include <string>

namespace quadrel::md {

/// Takes a line that is meant for the user.
using Log = std::function<void(const std::string&)>;

inline void keep_quiet(const std::string& /*line*/) {}

}  // namespace quadrel::md

#include "base/place.hpp"

#include <fmt/core.h>

namespace quadrel {

std::string Place::say(std::string_view text) const {
    if (line == 0) return fmt::format("{}: {}", file, text);
    if (column == 0) return fmt::format("{}:{}: {}", file, line, text);
    return fmt::format("{}:{}:{}: {}", file, line, column, text);
}

void Place::fail(std::string_view cause) const {
    throw InputError(say(cause));
}

void Place::refuse(std::string_view feature, std::string_view advice) const {
    throw Unsupported(
        say(fmt::format("{} is not supported by this version{}{}", feature, advice.empty() ? "" : "; ", advice)));
}

}  // namespace quadrel

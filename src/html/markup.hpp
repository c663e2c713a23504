#pragma once

#include <string>
#include <string_view>

namespace quadrel {

/// Text that stays text in HTML or SVG, between tags or as an attribute.
inline std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        result += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                               : "&#" + std::to_string(c) + ';';
    }
    return result;
}

}  // namespace quadrel

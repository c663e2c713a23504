#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "quadrel/error.hpp"

namespace quadrel {

/// The input is valid, but asks for something that Quadrel cannot do.
class Unsupported : public InputError {
public:
    using InputError::InputError;
};

/// A spot in an input file, kept so that a fault found later can still point at its source.
struct Place {
    std::string file;
    std::int64_t line = 0;  ///< from 1; 0 means the file as a whole
    std::int64_t column = 0;

    /// "file:line:column: text", the form that editors jump to.
    [[nodiscard]] std::string say(std::string_view text) const;

    /// Throws InputError.
    [[noreturn]] void fail(std::string_view cause) const;

    /// Throws Unsupported.
    [[noreturn]] void refuse(std::string_view feature, std::string_view advice = {}) const;
};

/// A value, and where the user gave it.
template <typename T>
struct Stated {
    T value{};
    Place place;
};

}  // namespace quadrel

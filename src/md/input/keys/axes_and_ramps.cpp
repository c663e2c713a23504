#include "md/input/keys/axes_and_ramps.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/words.hpp"

namespace quadrel::md {

Axes read_axes(const Setting& letters) {
    const std::string text = lower_case(letters.text());
    Axes axes = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (text.find("xyz"[axis]) != std::string::npos) axes |= 1U << axis;
    }
    if (axes == 0 || std::popcount(axes) != std::ssize(text))
        letters.fail(fmt::format(R"(must be some of x, y and z, as in "xy", not {})", quote(letters.text())));
    return axes;
}

bool is_ramp(const Setting& value) {
    return value.is_table() && value.entries().size() == 2 && value.find("from") != nullptr &&
           value.find("to") != nullptr;
}

Ramp read_ramp(const Setting& value, double (Setting::*number)() const) {
    if (!value.is_table()) return (value.*number)();
    if (!is_ramp(value)) value.fail("must be a number, or a ramp with just the two keys of { from = A, to = B }");
    return {(value.at("from").*number)(), (value.at("to").*number)()};
}

}  // namespace quadrel::md

#include "base/digits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/words.hpp"

namespace quadrel {

std::string with_commas(std::int64_t number) {
    return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(std::abs(number)));
}

std::string rounded(double number, int digits) {
    const std::string text = fmt::format("{:.{}g}", number, digits);
    const double value = parse_real(text).value_or(0);
    const bool is_whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e15;
    return is_whole ? with_commas(std::llround(value)) : text;
}

}  // namespace quadrel

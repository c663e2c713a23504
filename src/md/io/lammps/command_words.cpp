#include "md/io/lammps/command_words.hpp"

#include <fmt/core.h>

#include "base/words.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

bool CommandWords::take(std::string_view word) {
    if (empty() || words_.front() != word) return false;
    words_ = words_.subspan(1);
    return true;
}

std::string_view CommandWords::word(std::string_view meaning) {
    if (empty()) place_.fail(fmt::format("{} lacks {}", command_, meaning));
    last_ = words_.front();
    words_ = words_.subspan(1);
    return last_;
}

std::string_view CommandWords::choice(std::string_view meaning, std::string_view choices) {
    if (is_one_of(word(meaning), choices)) return last_;
    place_.refuse(fmt::format("{} with {}", command_, quote(last_)),
                  fmt::format("as {} it takes {}", meaning, quote_list(split_words(choices), "or")));
}

void CommandWords::reject(std::string_view meaning, std::string_view wanted) const {
    place_.fail(fmt::format("in {}, {} must be {}, not {}", command_, meaning, wanted, quote(last_)));
}

double CommandWords::number(std::string_view meaning) {
    if (word(meaning).starts_with("v_"))
        place_.refuse(fmt::format("{} with the variable {}", command_, quote(last_)),
                      "if it is a constant, write it as ${name}");
    const std::optional<double> value = parse_real(last_);
    if (!value) reject(meaning, "a number");
    return *value;
}

double CommandWords::positive(std::string_view meaning) {
    const double value = number(meaning);
    if (value <= 0) reject(meaning, "above 0");
    return value;
}

double CommandWords::fraction(std::string_view meaning) {
    const double value = number(meaning);
    if (value < 0 || value > 1) reject(meaning, "from 0 to 1");
    return value;
}

std::int64_t CommandWords::whole(std::string_view meaning, std::int64_t least) {
    const std::optional<std::int64_t> value = parse_integer(word(meaning));
    if (!value || *value < least) reject(meaning, fmt::format("a whole number from {} on", least));
    return *value;
}

Vec3 CommandWords::vector(std::string_view meaning) {
    return {number(meaning), number(meaning), number(meaning)};  // braces take their numbers from left to right
}

bool CommandWords::flag(std::string_view meaning) {
    return parse_lammps_flag(word(meaning), place_);
}

void CommandWords::finish() {
    if (!empty()) place_.refuse(fmt::format("{} with the keyword {}", command_, quote(words_.front())));
}

}  // namespace quadrel::md

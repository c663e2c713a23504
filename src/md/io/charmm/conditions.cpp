#include "md/io/charmm/conditions.hpp"

#include <algorithm>

#include "base/text_file.hpp"
#include "base/words.hpp"
#include "md/io/common/fault_list.hpp"

namespace quadrel::md::charmm {

namespace {

constexpr std::size_t most_nested = 64;

std::string without(std::string_view marks, std::string_view word) {
    std::string rest(word);
    std::erase_if(rest, [&](char c) { return marks.find(c) != std::string_view::npos; });
    return rest;
}

}  // namespace

Truth Conditions::in_block() const {
    return blocks_.empty() ? Truth::yes : std::ranges::min(blocks_);
}

/// The left side of a condition may name a variable without the @.
std::optional<std::string> Conditions::value_of(std::string_view word, bool may_be_a_name) const {
    const std::string bare = without("\"{}", word);
    if (bare.starts_with("@?")) return variables_.contains(bare.substr(2)) ? "1" : "0";
    if (bare.starts_with('?')) return {};
    if (!bare.starts_with('@') && (!may_be_a_name || parse_real(bare))) return bare;
    const auto found = variables_.find(without("@", bare));
    return found != variables_.end() ? std::optional(found->second) : std::nullopt;
}

Truth Conditions::compare(std::string_view left, std::string_view relation, std::string_view right) const {
    const std::optional<std::string> a = value_of(left, true);
    const std::optional<std::string> b = value_of(right, false);
    const std::string name = without(".", relation);
    if (!a || !b || !is_one_of(name, "EQ NE LT LE GT GE")) return Truth::unknown;
    const std::optional<double> x = parse_real(*a);
    const std::optional<double> y = parse_real(*b);
    const std::partial_ordering order = x && y ? *x <=> *y : *a <=> *b;
    const char* holding = std::is_lt(order) ? "NE LT LE" : std::is_gt(order) ? "NE GT GE" : "EQ LE GE";
    return is_one_of(name, holding) ? Truth::yes : Truth::no;
}

/// SET NAME [=] [VALUE]
void Conditions::set(Command command, Truth runs) {
    if (runs == Truth::no || command.size() < 2) return;
    const std::string name(command[1]);
    const bool has_value = command.size() > 2 && command.back() != "=";
    const std::optional<std::string> value = has_value ? value_of(command.back(), false) : "";
    if (runs == Truth::yes && value) {
        variables_[name] = *value;
    } else {
        variables_.erase(name);
    }
}

Truth Conditions::follow(Command& command) {
    Truth own = Truth::yes;
    while (command[0] == "IF") {
        if (command.size() < 5)
            throw LineFault("a condition must be like IF @NAME EQ 1, with THEN or a command after it");
        own = std::min(own, compare(command[1], command[2], command[3]));
        command = command.subspan(4);
    }
    const std::string_view verb = command[0].substr(0, 4);
    if (!is_one_of(verb, "THEN ELSE ENDI SET")) return std::min(own, in_block());
    if (verb == "SET") {
        set(command, std::min(own, in_block()));
    } else if (verb == "THEN") {
        if (blocks_.size() == most_nested) throw LineFault("conditions are nested over {} deep", most_nested);
        blocks_.push_back(own);
    } else if (blocks_.empty()) {
        throw LineFault("{} has no IF ... THEN before it in this file", command[0]);
    } else if (verb == "ENDI") {
        blocks_.pop_back();
    } else if (blocks_.back() != Truth::unknown) {
        blocks_.back() = blocks_.back() == Truth::yes ? Truth::no : Truth::yes;
    }
    return Truth::no;
}

}  // namespace quadrel::md::charmm

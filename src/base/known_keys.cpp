#include "base/known_keys.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/words.hpp"

namespace quadrel {
namespace {

/// "stage" for "[[stage]]", and "top" for "the top level".
std::string_view name_of_table(const TableKeys& table) {
    if (table.title.find(' ') != std::string_view::npos) return "top";
    const std::size_t brackets = table.title.find_first_not_of('[');
    return table.title.substr(brackets, table.title.size() - 2 * brackets);
}

bool are_nested(const TableKeys& a, const TableKeys& b) {
    return is_one_of(name_of_table(a), b.keys) || is_one_of(name_of_table(b), a.keys);
}

}  // namespace

void KeyCheck::operator()(const Setting* table, const TableKeys& known) {
    if (table == nullptr) return;
    for (const Setting& entry : table->entries()) {
        if (is_one_of(entry.key(), known.keys)) continue;
        problems_.look_for([&] {
            entry.place().fail(
                fmt::format("unknown key {} in {}; {}", quote(entry.key()), known.title, hint_for(entry.key(), known)));
        });
    }
}

std::string KeyCheck::hint_for(std::string_view key, const TableKeys& known) const {
    const std::string lower = lower_case(key);
    for (const KeyAdvice& advice : advice_) {
        if (is_one_of(name_of_table(known), advice.tables) && is_one_of(lower, advice.keys)) {
            return std::string(advice.text);
        }
    }

    std::vector<std::string_view> nested_homes;
    std::vector<std::string_view> other_homes;
    for (const TableKeys& other : every_table_) {
        if (is_one_of(key, other.keys)) (are_nested(known, other) ? nested_homes : other_homes).push_back(other.title);
    }
    // A key that is spelt as another table's is no slip of the pen, unless it lacks only the plural.
    const Words keys = split_words(known.keys);
    const bool has_a_home = !nested_homes.empty() || !other_homes.empty();
    if (const auto meant = likely_meant(key, keys); meant && (!has_a_home || *meant == lower + 's')) {
        return fmt::format("did you mean {}?", quote(*meant));
    }
    if (nested_homes.empty() && !is_one_of(key, vague_keys_)) nested_homes = other_homes;
    if (!nested_homes.empty()) return fmt::format("it belongs in {}", fmt::join(nested_homes, " or "));
    return "it takes " + quote_list(keys, "and");
}

}  // namespace quadrel

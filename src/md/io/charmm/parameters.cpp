#include "md/io/charmm/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"

namespace quadrel::md::charmm {

namespace {

[[noreturn]] void fail_to_find(std::string_view what, const Types& types) {
    throw LineFault("the parameters have no {} for {}", what, quote(fmt::format("{}", fmt::join(types, " "))));
}

/// Tries each pattern in turn, in both directions. A pattern has an X where it takes the wildcard.
template <class Value>
const Value& look_up(const std::map<Types, Value>& table, const Types& types, std::string_view patterns,
                     std::string_view what) {
    for (const std::string_view pattern : split_words(patterns)) {
        for (Types key : {types, Types(types.rbegin(), types.rend())}) {
            for (std::size_t k = 0; k < key.size(); ++k) {
                if (pattern[k] == 'X') key[k] = "X";
            }
            if (const auto found = table.find(in_order(std::move(key))); found != table.end()) return found->second;
        }
    }
    fail_to_find(what, in_order(types));
}

}  // namespace

Types in_order(Types types) {
    if (std::lexicographical_compare(types.rbegin(), types.rend(), types.begin(), types.end()))
        std::ranges::reverse(types);
    return types;
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return upper;
}

const Spring& Parameters::bond(const Types& types) const {
    return look_up(bonds, types, "ab", "bond");
}

const Bend& Parameters::angle(const Types& types) const {
    return look_up(angles, types, "abc", "angle");
}

const std::vector<Twist>& Parameters::dihedral(const Types& types) const {
    return look_up(dihedrals, types, "abcd XbcX", "dihedral");
}

const std::vector<Twist>& Parameters::improper(const Types& types) const {
    return look_up(impropers, types, "abcd aXXd Xbcd XbcX XXcd", "improper");
}

const Grid& Parameters::map(const Types& types) const {
    const auto found = maps.find(types);
    if (found == maps.end()) fail_to_find("CMAP", types);
    return found->second;
}

Wells Parameters::pair(const std::string& a, const std::string& b) const {
    const Wells& first = look_up(wells, {a}, "a", "Lennard-Jones well (NONBONDED)");
    const Wells& second = look_up(wells, {b}, "a", "Lennard-Jones well (NONBONDED)");
    if (const auto fixed = wells.find(in_order({a, b})); fixed != wells.end()) return fixed->second;
    const auto mixed = [](Well x, Well y) { return Well{std::sqrt(x.depth * y.depth), (x.distance + y.distance) / 2}; };
    return {mixed(first.usual, second.usual), mixed(first.one_four, second.one_four)};
}

}  // namespace quadrel::md::charmm

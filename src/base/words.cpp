#include "base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace quadrel {
namespace {

constexpr std::size_t longest_quote = 60;
constexpr std::size_t longest_list = 16;

template <typename Number>
std::optional<Number> parse_whole_word(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    Number value{};
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, value);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

/// The fewest letters to add, drop, replace or swap with a neighbour (the optimal string alignment distance).
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::vector<std::size_t>> table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
    std::iota(table[0].begin(), table[0].end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        table[i][0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t replaced = table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
            table[i][j] = std::min({replaced, table[i - 1][j] + 1, table[i][j - 1] + 1});
            const bool is_swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
            if (is_swapped) table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
        }
    }
    return table.back().back();
}

}  // namespace

void split_words(std::string_view text, Words& words) {
    words.clear();
    for (std::size_t end = 0; end < text.size(); ++end) {
        const std::size_t start = end;
        while (end < text.size() && !is_blank(text[end])) ++end;
        if (end > start) words.push_back(text.substr(start, end - start));
    }
}

Words split_words(std::string_view text) {
    Words words;
    split_words(text, words);
    return words;
}

bool is_one_of(std::string_view word, std::string_view list) {
    const Words words = split_words(list);
    return std::find(words.begin(), words.end(), word) != words.end();
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::optional<double> parse_real(std::string_view word) {
    std::optional<double> value = parse_whole_word<double>(word);
    if (!value) {
        std::string with_e = lower_case(word);
        std::replace(with_e.begin(), with_e.end(), 'd', 'e');
        value = parse_whole_word<double>(with_e);
    }
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
    return parse_whole_word<std::int64_t>(word);
}

std::string quote(std::string_view text) {
    std::string shown(text.substr(0, longest_quote));
    for (char& c : shown) {
        if (static_cast<unsigned char>(c) < ' ') c = is_blank(c) ? ' ' : '?';
    }
    return fmt::format("\"{}{}\"", shown, text.size() > longest_quote ? "..." : "");
}

std::string quote_list(std::span<const std::string_view> words, std::string_view conjunction) {
    std::string list;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i == longest_list) return fmt::format("{} {} {} more", list, conjunction, words.size() - i);
        if (i > 0) list += i + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
        list += quote(words[i]);
    }
    return list;
}

std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> candidates) {
    const std::string typed = lower_case(word.substr(0, longest_quote));
    std::optional<std::string_view> nearest;
    std::size_t fewest_edits = typed.size() < 3 ? 0 : typed.size() < 8 ? 1 : 2;
    for (const std::string_view candidate : candidates) {
        const std::size_t edits = edit_distance(typed, lower_case(candidate));
        if (edits > fewest_edits || (nearest && edits == fewest_edits)) continue;
        nearest = candidate;
        fewest_edits = edits;
    }
    if (nearest || typed.size() < 3) return nearest;

    const auto is_shortened = [&](std::string_view candidate) { return candidate.starts_with(typed); };
    if (std::ranges::count_if(candidates, is_shortened) != 1) return std::nullopt;
    return *std::ranges::find_if(candidates, is_shortened);
}

}  // namespace quadrel

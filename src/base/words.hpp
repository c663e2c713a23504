#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quadrel {

using Words = std::vector<std::string_view>;

inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

inline void skip_blanks(std::string_view& text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

inline std::string_view trimmed_right(std::string_view text) {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

inline std::string_view trimmed(std::string_view text) {
    skip_blanks(text);
    return trimmed_right(text);
}

/// Replaces `words` by the runs of non-blank characters in `text`. Reusing one vector spares an allocation per line.
void split_words(std::string_view text, Words& words);
Words split_words(std::string_view text);

/// Whether `word` is in a list of words separated by spaces.
bool is_one_of(std::string_view word, std::string_view list);

/// For ASCII letters, in any locale.
std::string lower_case(std::string_view text);

/// A finite number that fills the whole word, in any locale. Takes a leading + and Fortran's 1.0D+00.
std::optional<double> parse_real(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

/// The user's text in double quotes, for a message. It is shortened if long, and control characters are masked.
std::string quote(std::string_view text);

/// `"a", "b" or "c"`, with `conjunction` before the last. Shortened if long.
std::string quote_list(std::span<const std::string_view> words, std::string_view conjunction);

/// The candidate of which `word` is a misspelling, by a letter or in a long word two; or else the only one that starts
/// with it, as "temperature" does with "temp". Letter case is ignored.
std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace quadrel

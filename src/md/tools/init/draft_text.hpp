#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace quadrel::md {

/// The run file that `quadrel init` is writing. It keeps track of what the input does not state.
class DraftText {
public:
    void start_table(std::string_view heading) { text_ += fmt::format("\n{}\n", heading); }

    template <typename Value>
    void add(std::string_view key, const Value& value, std::string_view comment = {}) {
        const std::string line = fmt::format("{} = {}", key, value);
        text_ += comment.empty() ? line + '\n' : fmt::format("{:28}  # {}\n", line, comment);
    }

    /// For a value that is not the input's.
    template <typename Value>
    void guess(std::string_view key, const Value& value, std::string_view comment) {
        add(key, value, fmt::format("CHECK: {}", comment));
        if (std::ranges::find(guessed_keys_, key) == guessed_keys_.end()) guessed_keys_.emplace_back(key);
    }

    /// A line of its own, for a guess that belongs to no key.
    void remark(std::string_view comment) { text_ += fmt::format("# CHECK: {}\n", comment); }

    /// The same for a difference from the input, of which the user is also told.
    void doubt(std::string_view comment) {
        remark(comment);
        if (std::ranges::find(doubts_, comment) == doubts_.end()) doubts_.emplace_back(comment);
    }

    /// Notes, for the user's information, that a stage has another method than the input for the same ensemble.
    void note_other_method(const std::string& text) {
        if (std::ranges::find(other_methods_, text) == other_methods_.end()) other_methods_.push_back(text);
    }

    [[nodiscard]] const std::vector<std::string>& other_methods() const { return other_methods_; }
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::vector<std::string>& guessed_keys() const { return guessed_keys_; }
    [[nodiscard]] const std::vector<std::string>& doubts() const { return doubts_; }

private:
    std::string text_ =
        "# Check it with `quadrel energy`, and start it with `quadrel run`. The manual's run-file.md has the keys.\n";
    std::vector<std::string> guessed_keys_;
    std::vector<std::string> doubts_;
    std::vector<std::string> other_methods_;
};

/// A number that came through a change of units, without the round-off of that.
inline std::string draft_number(double value) {
    return fmt::format("{:.12g}", value);
}

}  // namespace quadrel::md

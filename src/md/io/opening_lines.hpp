#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "base/text_file.hpp"

namespace quadrel::md {

/// The first lines of a text file, with their comments and empty lines, by which its format is told.
class OpeningLines {
public:
    explicit OpeningLines(const std::filesystem::path& path) {
        TextFile file(path);
        while (lines_.size() < most_lines && file.next_line()) lines_.emplace_back(file.line().substr(0, most_bytes));
    }

    /// Counted from 0; empty beyond the end.
    [[nodiscard]] std::string_view line(std::size_t index) const {
        return index < lines_.size() ? std::string_view(lines_[index]) : "";
    }

    /// A letter for each word of a line: i for an integer, r for another number and w for anything else.
    [[nodiscard]] std::string shape(std::size_t index) const {
        std::string letters;
        for (const std::string_view word : split_words(line(index))) {
            letters += parse_integer(word) ? 'i' : parse_real(word) ? 'r' : 'w';
        }
        return letters;
    }

    [[nodiscard]] bool is_numbers(std::size_t index, std::size_t count) const {
        return shape(index).size() == count && shape(index).find('w') == std::string::npos;
    }

    /// Whether a line starts so, but for blanks.
    [[nodiscard]] bool has(std::string_view start) const {
        return std::ranges::any_of(lines_, [&](std::string line) {
            std::erase_if(line, is_blank);
            return line.starts_with(start);
        });
    }

    /// Of the first line that has one.
    [[nodiscard]] std::string_view first_word() const {
        for (const std::string& line : lines_) {
            if (const Words words = split_words(line); !words.empty()) return words[0];
        }
        return {};
    }

private:
    static constexpr std::size_t most_lines = 200;
    static constexpr std::size_t most_bytes = 400;

    std::vector<std::string> lines_;
};

}  // namespace quadrel::md

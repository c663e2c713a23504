#include "md/io/common/atom_lines.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <future>
#include <thread>

namespace quadrel::md {

namespace {

constexpr std::size_t atoms_per_block = 1 << 15;
constexpr unsigned most_threads = 8;

/// The bytes in the blank or control character that `text` starts with; 0 if it starts with anything else.
std::size_t blank_length(std::string_view text) {
    if (static_cast<unsigned char>(text[0]) <= ' ' || text[0] == '\x7f') return 1;
    if (text.starts_with("\u0085") || text.starts_with("\u00a0")) return 2;
    // Python splits at these as well. The first two bytes of U+2000 stand for its whole block of spaces and separators.
    constexpr std::array<std::string_view, 4> wide_blanks{"\u1680", "\xe2\x80", "\u205f", "\u3000"};
    const auto starts_text = [&](std::string_view blank) { return text.starts_with(blank); };
    return std::any_of(wide_blanks.begin(), wide_blanks.end(), starts_text) ? std::min<std::size_t>(3, text.size()) : 0;
}

}  // namespace

void write_atom_lines(OutputFile& file, std::size_t atoms, const AtomFormatter& format) {
    const auto format_block = [&](std::size_t first) {
        fmt::memory_buffer text;
        for (std::size_t atom = first; atom < std::min(first + atoms_per_block, atoms); ++atom) format(text, atom);
        return text;
    };
    const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, most_threads);
    std::deque<std::future<fmt::memory_buffer>> blocks;
    for (std::size_t next = 0; next < atoms || !blocks.empty(); blocks.pop_front()) {
        for (; next < atoms && blocks.size() <= threads; next += atoms_per_block) {
            blocks.push_back(std::async(format_block, next));
        }
        const fmt::memory_buffer text = blocks.front().get();
        file.append({text.data(), text.size()});
    }
}

std::string in_columns(Vec3 numbers, std::size_t width, int decimals) {
    std::string text;
    for (const double number : {numbers.x, numbers.y, numbers.z}) {
        const std::string fixed = fmt::format("{:{}.{}f}", number, width, decimals);
        text += fixed.find('.') < width ? fixed.substr(0, width) : fmt::format("{:{}.1e}", number, width);
    }
    return text;
}

std::string as_column(std::string_view name) {
    std::string column;
    while (!name.empty()) {
        const std::size_t blank = blank_length(name);
        column += blank > 0 ? '_' : name[0];
        name.remove_prefix(std::max<std::size_t>(blank, 1));
    }
    return column.empty() ? "_" : column;
}

}  // namespace quadrel::md

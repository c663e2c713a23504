#include "md/io/lammps/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "md/io/lammps/commands.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

constexpr std::size_t max_open_files = 16;
constexpr std::size_t max_files = 1000;
constexpr std::int64_t max_commands = 1'000'000;
constexpr std::string_view triple_quote = R"(""")";

/// The quote mark that starts `text`; empty if none does.
std::string_view opening_quote(std::string_view text) {
    if (text.starts_with(triple_quote)) return triple_quote;
    return text.starts_with('"') || text.starts_with('\'') ? text.substr(0, 1) : std::string_view{};
}

std::string_view without_comment(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '#') return text.substr(0, i);
        const std::string_view mark = opening_quote(text.substr(i));
        if (mark.empty()) continue;
        const std::size_t close = text.find(mark, i + mark.size());
        if (close == std::string_view::npos) break;
        i = close + mark.size() - 1;
    }
    return text;
}

/// Appends the file's line and those that continue it: after a closing &, or inside triple quotes. As in LAMMPS, lines
/// are joined before comments are dropped.
void append_continued(TextFile& file, std::string& text) {
    bool in_quotes = false;
    do {
        std::string_view line = file.line();
        for (auto at = line.find(triple_quote); at != std::string_view::npos; at = line.find(triple_quote, at + 3)) {
            in_quotes = !in_quotes;
        }
        while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
        const bool continues = line.ends_with('&');
        text += line.substr(0, line.size() - (continues ? 1 : 0));
        if (text.size() > max_line_bytes)
            file.place().fail(fmt::format("the command is over the limit of {} bytes", max_line_bytes));
        if (!continues && !in_quotes) return;
        if (in_quotes) text += ' ';
    } while (file.next_line());
    file.place().fail("the file ends in the middle of a command");
}

}  // namespace

LammpsScript::LammpsScript(const std::filesystem::path& path, std::span<const Stated<GivenVariable>> given)
    : files_{path}, variables_(given) {
    open_files_.push_back(std::make_unique<TextFile>(path));
}

bool LammpsScript::next() {
    while (read_command()) {
        if (sought_label_) {
            if (name_ == "label" && lenient_arguments().size() == 1 && words_[0] == sought_label_->value)
                sought_label_.reset();
        } else if (name_ == "variable") {
            define_variable();
        } else if (name_ == "include") {
            include();
        } else if (name_ == "if") {
            branch();
        } else if (name_ == "jump") {
            jump();
        } else if (name_ == "next") {
            advance_variables();
        } else if (name_ == "suffix") {
            set_suffix();
        } else if (!name_.empty() && name_ != "label") {
            return true;
        }
    }
    if (sought_label_) sought_label_->place.fail("there is no label " + quote(sought_label_->value));
    return false;
}

bool LammpsScript::read_command() {
    std::string text;
    if (pending_.empty()) {
        while (!open_files_.empty() && !open_files_.back()->next_line()) open_files_.pop_back();
        if (open_files_.empty()) return false;
        place_ = open_files_.back()->place();
        append_continued(*open_files_.back(), text);
    } else {
        text = std::move(pending_.front());
        pending_.pop_front();
    }
    if (++commands_ > max_commands) {
        place_.fail(
            fmt::format("the input is over the limit of {} lines, with those that its loops repeat", max_commands));
    }

    std::string_view rest = without_comment(text);
    skip_blanks(rest);
    name_ = lower_case(rest.substr(0, rest.find_first_of(" \t")));
    command_ = rest.substr(name_.size());
    return true;
}

std::span<const std::string_view> LammpsScript::arguments() {
    return split(variables_.substitute(command_, place_));
}

std::span<const std::string_view> LammpsScript::lenient_arguments() {
    return split(variables_.substitute_known(command_, place_));
}

void LammpsScript::require_known(std::string_view word) const {
    if (word.find('$') == std::string_view::npos) return;
    place_.fail("a variable is left in " + quote(variables_.substitute(word, place_)));
}

std::optional<double> LammpsScript::number(std::string_view word) const {
    if (!word.starts_with("v_")) return parse_real(word);
    return parse_real(variables_.substitute_known(fmt::format("$({})", word), place_));
}

std::optional<std::int64_t> LammpsScript::count(std::string_view word) const {
    constexpr double most = 9e18;
    const double value = number(word).value_or(-1);
    if (value < 0 || value > most) return std::nullopt;
    return std::llround(value);
}

std::span<const std::string_view> LammpsScript::split(std::string text) {
    split_text_ = std::move(text);
    words_.clear();
    std::string_view rest = split_text_;
    for (skip_blanks(rest); !rest.empty(); skip_blanks(rest)) {
        const std::string_view mark = opening_quote(rest);
        const std::size_t end =
            mark.empty() ? std::min(rest.find_first_of(" \t"), rest.size()) : rest.find(mark, mark.size());
        if (end == std::string_view::npos) place_.fail("a quote is not closed: " + quote(rest));
        words_.push_back(rest.substr(mark.size(), end - mark.size()));
        rest.remove_prefix(end + mark.size());
    }
    return words_;
}

void LammpsScript::define_variable() {
    if (lenient_arguments().size() < 2) place_.fail("variable needs a name, a style and a value");
    if (words_[1] == "timer") return variables_.define_unknown(words_[0], words_[1], place_);
    const std::string name(words_[0]);
    const std::string style(words_[1]);
    try {
        arguments();
    } catch (const InputError&) {
        // It depends on the state of a run, as in `variable start equal $(pe)`. That matters only if it is used.
        variables_.define_unknown(name, style, place_);
        return;
    }
    variables_.define(words_, place_);
}

void LammpsScript::include() {
    if (arguments().size() != 1) place_.fail("include takes one file");
    if (open_files_.size() == max_open_files)
        place_.fail(fmt::format("includes are nested over {} deep", max_open_files));
    if (!pending_.empty()) place_.refuse("an include before other commands of the same `if`", "put it last");
    open_files_.push_back(std::make_unique<TextFile>(note_file(find_file(words_[0]))));
}

const std::filesystem::path& LammpsScript::note_file(std::filesystem::path path) {
    if (const auto known = std::ranges::find(files_, path); known != files_.end()) return *known;
    if (files_.size() == max_files) place_.fail(fmt::format("the input names over {} files", max_files));
    return files_.emplace_back(std::move(path));
}

/// `if condition then commands... elif condition commands... else commands...`. A condition that depends on a run does
/// no harm if only output depends on it.
void LammpsScript::branch() {
    const std::span<const std::string_view> words = lenient_arguments();
    if (words.size() < 3 || words[1] != "then") place_.fail("if takes a condition, `then`, and commands in quotes");
    const auto starts_branch = [](std::string_view word) { return is_one_of(word, "elif else"); };
    std::vector<std::pair<std::string_view, std::vector<std::string>>> branches;
    bool is_output = true;
    for (auto first = words.begin() + 2; true;) {
        const auto end = std::find_if(first, words.end(), starts_branch);
        branches.emplace_back(first[-1] == "else" ? "1"
                              : branches.empty()  ? words[0]
                                                  : first[-1],
                              std::vector<std::string>(first, end));
        is_output = is_output && std::all_of(first, end, is_about_output);
        if (end == words.end()) break;
        first = end + (*end == "elif" ? 2 : 1);
        if (first >= words.end()) place_.fail(fmt::format("a command must follow {}", *end));
    }
    for (const auto& [condition, commands] : branches) {
        if (is_output || !variables_.holds(condition, place_)) continue;
        pending_.insert(pending_.begin(), commands.begin(), commands.end());
        return;
    }
}

/// `jump file [label]`
void LammpsScript::jump() {
    if (std::exchange(skips_jump_, false)) return;
    if (arguments().empty() || words_.size() > 2) place_.fail("jump takes a file or SELF, and perhaps a label");
    if (!pending_.empty()) place_.refuse("a jump before other commands of the same `if`", "put it last");
    const std::filesystem::path file =
        words_[0] == "SELF" ? std::filesystem::path(place_.file) : note_file(find_file(words_[0]));
    open_files_.back() = std::make_unique<TextFile>(file);
    if (words_.size() == 2) sought_label_ = {std::string(words_[1]), place_};
}

void LammpsScript::advance_variables() {
    if (arguments().empty()) place_.fail("next needs a variable");
    for (const std::string_view name : words_) skips_jump_ = !variables_.advance(name, place_) || skips_jump_;
}

void LammpsScript::set_suffix() {
    if (lenient_arguments().empty()) place_.fail("suffix needs the name of an accelerator, or on or off");
    uses_suffix_ = !is_one_of(words_[0], "off no false");
    if (!uses_suffix_ || is_one_of(words_[0], "on yes true")) return;
    suffix_ = fmt::format("/{}", words_[words_[0] == "hybrid" && words_.size() > 1 ? 1 : 0]);
}

std::filesystem::path LammpsScript::find_file(std::string_view name) const {
    return existing_file(files_.front().parent_path() / name, place_);
}

std::filesystem::path LammpsScript::take_potential(std::string_view name) {
    std::error_code ignored;
    const char* folder = std::getenv("LAMMPS_POTENTIALS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    const std::filesystem::path installed =
        std::filesystem::path(folder != nullptr ? folder : "") / std::filesystem::path(name).filename();
    const bool is_installed =
        folder != nullptr && !exists(files_.front().parent_path() / name, ignored) && exists(installed, ignored);
    return note_file(is_installed ? installed : find_file(name));
}

}  // namespace quadrel::md

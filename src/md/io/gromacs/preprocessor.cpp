#include "md/io/gromacs/preprocessor.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

namespace quadrel::md::gromacs {

namespace {

namespace fs = std::filesystem;

constexpr int max_macro_depth = 16;
constexpr std::size_t max_macros_in_a_line = 10'000;

bool is_name_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string_view before_comment(std::string_view line) {
    return trimmed(line.substr(0, line.find(';')));
}

/// Splits off the first word of `text`.
std::string_view take_name(std::string_view& text) {
    skip_blanks(text);
    const std::string_view name = text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
    text = trimmed(text.substr(name.size()));
    return name;
}

/// The folders that an environment variable lists, with `tail` added to each.
void add_listed_folders(const char* variable, const fs::path& tail, std::vector<fs::path>& folders) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing here sets the environment
    std::istringstream list(value != nullptr ? value : "");
    for (std::string folder; std::getline(list, folder, ':');) {
        if (!folder.empty()) folders.push_back((folder / tail).lexically_normal());
    }
}

}  // namespace

Macros parse_defines(const Stated<std::string>& defines) {
    Macros macros;
    for (const std::string_view word : split_words(defines.value)) {
        if (!word.starts_with("-D") || word.size() == 2)
            defines.place.fail(fmt::format("a define must be like -DPOSRES or -DNAME=VALUE, and not {}", quote(word)));
        const std::size_t mark = std::min(word.find('='), word.size());
        macros[std::string(word.substr(2, mark - 2))] = word.substr(std::min(mark + 1, word.size()));
    }
    return macros;
}

Preprocessor::Preprocessor(const fs::path& topology, Macros macros, std::vector<fs::path> folders, FaultList& faults)
    : macros_(std::move(macros)), unused_(macros_), folders_(std::move(folders)), faults_(faults) {
    folders_.insert(folders_.begin(), topology.parent_path());
    add_listed_folders("GMXLIB", ".", folders_);
    add_listed_folders("GMXDATA", "top", folders_);
    add_listed_folders("PATH", "../share/gromacs/top", folders_);
    folders_.insert(folders_.end(), {"/usr/local/gromacs/share/gromacs/top", "/usr/share/gromacs/top"});
    open(topology);
}

void Preprocessor::open(const fs::path& path) {
    const fs::path identity = fs::weakly_canonical(path);
    // A file with a guard may be entered again while it is open, and then leaves at once.
    if (std::ranges::count_if(open_,
                              [&](const OpenFile& each) { return fs::weakly_canonical(each.path) == identity; }) > 1)
        throw LineFault("{} includes itself, directly or through other files", quote(path.filename().string()));
    if (open_.size() > max_include_depth) throw LineFault("includes are nested over {} deep", max_include_depth);
    if (++includes_ > max_includes) place().fail(fmt::format("there are over {} includes", max_includes));
    open_.push_back({path, TextFile(path)});
    if (std::ranges::count(files_, path) == 0) files_.push_back(path);
}

void Preprocessor::close() {
    for (const Condition& condition : open_.back().conditions)
        faults_.add(condition.place, "this condition has no #endif");
    open_.pop_back();
}

void Preprocessor::blame(FaultList& list, const std::string& cause) const {
    std::string route;
    for (auto outer = open_.rbegin() + 1; outer != open_.rend(); ++outer)
        route += fmt::format("\n  included from {}:{}", outer->file.place().file, outer->file.place().line);
    list.add(place(), cause, route);
}

bool Preprocessor::is_active() const {
    return std::ranges::all_of(open_.back().conditions, &Condition::holds);
}

bool Preprocessor::next_line() {
    line_.clear();
    expansions_ = 0;
    while (!open_.empty() && !faults_.is_full()) {
        TextFile& file = open_.back().file;
        if (!file.next_line()) {
            split_words(line_, words_);  // the file's last line may end in a backslash
            if (!words_.empty()) return true;
            close();
            continue;
        }
        try {
            std::string_view text = before_comment(file.line());
            if (text.starts_with('#')) {
                obey(text.substr(1));
                continue;
            }
            if (!is_active()) continue;
            const bool goes_on = text.ends_with('\\');
            if (goes_on) text.remove_suffix(1);
            append_expanded(text, 0);
            line_ += ' ';
            if (goes_on) continue;
            split_words(line_, words_);
            if (!words_.empty()) return true;
        } catch (const LineFault& fault) {
            blame(faults_, fault.what());
        }
        line_.clear();
    }
    return false;
}

/// Returns false if the directive is none of those that open, turn or close a condition.
bool Preprocessor::obey_condition(std::string_view name, std::string_view rest) {
    constexpr std::size_t most_nested = 64;
    std::vector<Condition>& conditions = open_.back().conditions;
    if (is_one_of(name, "ifdef ifndef if")) {
        if (conditions.size() == most_nested)
            place().fail(fmt::format("conditions are nested over {} deep", most_nested));
        const bool was_active = is_active();
        const std::string_view macro = take_name(rest);
        unused_.erase(std::string(macro));
        conditions.push_back({macros_.contains(macro) == (name == "ifdef"), false, place()});
        if (was_active && name == "if") throw LineFault("#if is not supported, nor by GROMACS; use #ifdef or #ifndef");
        if (was_active && macro.empty()) throw LineFault("#{} needs the name of a macro", name);
        return true;
    }
    if (!is_one_of(name, "else endif")) return false;
    if (conditions.empty()) throw LineFault("#{} has no #ifdef or #ifndef before it in this file", name);
    if (name == "endif") {
        conditions.pop_back();
    } else {
        if (std::exchange(conditions.back().has_else, true)) throw LineFault("this condition has a second #else");
        conditions.back().holds = !conditions.back().holds;
    }
    return true;
}

void Preprocessor::obey(std::string_view directive) {
    const std::string_view name = take_name(directive);
    if (obey_condition(name, directive) || !is_active()) return;
    if (name == "include") return include(directive);
    if (name == "error") throw LineFault("the topology stops here with #error {}", quote(directive));
    if (!is_one_of(name, "define undef"))
        throw LineFault("{} is no directive that GROMACS knows; a comment starts with ;",
                        quote("#" + std::string(name)));
    const std::string macro(take_name(directive));
    if (macro.empty()) throw LineFault("#{} needs the name of a macro", name);
    if (name == "define") {
        macros_[macro] = directive;
    } else {
        macros_.erase(macro);
    }
}

void Preprocessor::include(std::string_view quoted_name) {
    const std::size_t end = quoted_name.find_first_of("\">", 1);  // as in grompp, the line's end will do too
    if (!quoted_name.starts_with('"') && !quoted_name.starts_with('<'))
        throw LineFault(R"(#include needs a file's name in quotes, as in #include "ions.itp")");
    const std::string name(quoted_name.substr(1, end - 1));
    std::vector<fs::path> folders{open_.back().path.parent_path()};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    for (const fs::path& folder : folders) {
        for (const fs::path& path : {folder / name, folder / (name + ".gz")}) {
            std::error_code ignored;
            if (fs::is_regular_file(path, ignored)) return open(path);
        }
    }
    has_missed_a_file_ = true;
    throw LineFault("there is no file {} beside this one or the topology, in GMXLIB or in an installed GROMACS",
                    quote(name));
}

void Preprocessor::append_expanded(std::string_view text, int depth) {
    while (!text.empty()) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
        const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
        text.remove_prefix(word.size());
        const bool may_be_macro = length > 0 && std::isdigit(static_cast<unsigned char>(word.front())) == 0;
        const auto macro = may_be_macro ? macros_.find(word) : macros_.end();
        if (macro != macros_.end()) unused_.erase(macro->first);
        if (macro == macros_.end() || macro->second.empty()) {
            line_ += word;
        } else if (depth == max_macro_depth || ++expansions_ > max_macros_in_a_line) {
            throw LineFault("the macro {} is defined by itself, or by others over {} deep", quote(word),
                            max_macro_depth);
        } else {
            append_expanded(macro->second, depth + 1);
        }
        if (line_.size() > 16 * max_line_bytes)
            throw LineFault("with its continuations and macros, this line is over 16 MiB long");
    }
}

}  // namespace quadrel::md::gromacs

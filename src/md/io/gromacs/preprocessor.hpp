// The preprocessor of GROMACS topologies: #include, #define, #undef, #ifdef, #ifndef, #else, #endif and #error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/text_file.hpp"
#include "md/io/common/fault_list.hpp"

namespace quadrel::md::gromacs {

inline constexpr std::size_t max_include_depth = 32;
inline constexpr std::size_t max_includes = 100'000;

using Macros = std::map<std::string, std::string, std::less<>>;

/// The macros of a text such as "-DPOSRES -DPOSRES_FC=400". Throws InputError for any other word.
Macros parse_defines(const Stated<std::string>& defines);

/// Hands out the lines of a topology and of all that it includes, with macros replaced, continued lines joined and
/// comments dropped. Its own faults go into a list, and it reads on.
class Preprocessor {
public:
    /// `folders` are searched for includes after the including file's and the topology's, and before GROMACS's own.
    Preprocessor(const std::filesystem::path& topology, Macros macros, std::vector<std::filesystem::path> folders,
                 FaultList& faults);

    /// Moves to the next line that has any words. False at the end.
    bool next_line();

    [[nodiscard]] std::string_view line() const { return line_; }
    [[nodiscard]] const Words& words() const { return words_; }
    [[nodiscard]] const Place& place() const { return open_.back().file.place(); }

    /// Adds a fault of the present line to `list`, with the includes that led here.
    void blame(FaultList& list, const std::string& cause) const;

    /// Whether an include was not found, so that whatever is missing may be in it.
    [[nodiscard]] bool has_missed_a_file() const { return has_missed_a_file_; }

    /// Of the macros that it was made with, those that no line has named so far.
    [[nodiscard]] const Macros& unused_macros() const { return unused_; }

    /// Each once, the topology first.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

private:
    struct Condition {
        bool holds;
        bool has_else;
        Place place;
    };

    struct OpenFile {
        std::filesystem::path path;
        TextFile file;
        std::vector<Condition> conditions{};
    };

    void open(const std::filesystem::path& path);
    void close();
    [[nodiscard]] bool is_active() const;
    void obey(std::string_view directive);
    bool obey_condition(std::string_view name, std::string_view rest);
    void include(std::string_view quoted_name);
    void append_expanded(std::string_view text, int depth);

    Macros macros_;
    Macros unused_;
    std::vector<std::filesystem::path> folders_;
    FaultList& faults_;
    std::vector<OpenFile> open_;
    std::vector<std::filesystem::path> files_;
    std::size_t includes_ = 0;
    std::size_t expansions_ = 0;  ///< in the present line
    bool has_missed_a_file_ = false;
    std::string line_;
    Words words_;
};

}  // namespace quadrel::md::gromacs

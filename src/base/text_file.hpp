#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/place.hpp"
#include "base/vec3.hpp"
#include "base/words.hpp"

struct gzFile_s;

namespace quadrel {

inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_whole_bytes = std::size_t{1} << 31;

/// A gzipped file may unpack to the first, and the second times the bytes read of it. Real ones shrink 3 to 30 times.
inline constexpr std::int64_t free_unpacked_bytes = std::int64_t{1} << 27;
inline constexpr std::int64_t max_packing_ratio = 100;

/// Returns `path`. Throws InputError at `named_at` if there is no such file.
std::filesystem::path existing_file(std::filesystem::path path, const Place& named_at);

/// The first `most` bytes of a file, gzipped or not; all of them if it is shorter.
std::string read_start(const std::filesystem::path& path, std::size_t most);

/// All of a file, gzipped or not, for a library that takes it whole.
std::string read_whole(const std::filesystem::path& path);

/// Reads a text file, gzipped or not, a line at a time. Lines may end in LF, CRLF or CR, and a byte-order mark is
/// dropped. Every fault is an InputError that names the file and the line. Views last until the next line is read.
class TextFile {
public:
    explicit TextFile(const std::filesystem::path& path);

    /// False at the end of the file.
    bool next_line();

    /// Moves to the next line that holds more than blanks and a # comment, and splits it into `words`.
    bool next_words();

    /// Text that is pasted from a web page or a PDF has no-break spaces, which nobody can tell from plain ones. In
    /// `line` and `words` they are plain. `line_as_written` keeps them, for a format that has quoted strings.
    [[nodiscard]] std::string_view line() const { return line_; }
    [[nodiscard]] const Words& words() const { return words_; }
    [[nodiscard]] std::string_view line_as_written() const { return line_as_written_; }

    /// False for a last line that just stops, as in a file that was cut.
    [[nodiscard]] bool line_has_end() const { return line_has_end_; }

    /// What follows the first # of the line.
    [[nodiscard]] std::string_view comment() const;

    /// One of `words` as a number. `meaning` names it if it is none.
    [[nodiscard]] double real(std::size_t word, std::string_view meaning) const;
    [[nodiscard]] std::int64_t integer(std::size_t word, std::string_view meaning) const;
    [[nodiscard]] Vec3 vector(std::size_t first_word, std::string_view meaning) const;

    [[nodiscard]] const Place& place() const { return place_; }
    [[nodiscard]] Place place_of(std::size_t word) const;

private:
    /// Appends a block of the file to what is still unread in the buffer. False if there is no more.
    bool refill();

    Place place_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
    std::string buffer_;
    std::size_t unread_ = 0;  ///< where the next line starts in `buffer_`
    std::string_view line_as_written_;
    std::string_view line_;
    std::string plain_line_;  ///< what `line_` shows if the line has no-break spaces
    bool line_has_end_ = false;
    Words words_;
};

}  // namespace quadrel

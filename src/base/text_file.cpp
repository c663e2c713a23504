#include "base/text_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>

namespace quadrel {
namespace {

constexpr unsigned block_bytes = 1U << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\u00a0";

std::string describe_errno() {
    return std::generic_category().message(errno);
}

bool ends_text(char c) {
    return c <= '\r' && (c == '\n' || c == '\r' || c == '\0');
}

std::string with_plain_spaces(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const bool is_no_break = text.starts_with(no_break_space);
        plain += is_no_break ? ' ' : text.front();
        text.remove_prefix(is_no_break ? no_break_space.size() : 1);
    }
    return plain;
}

using Stream = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;

Stream open_stream(const std::filesystem::path& path) {
    Stream stream(gzopen(path.c_str(), "rb"), gzclose);
    if (!stream) Place{path.string()}.fail("cannot be opened: " + describe_errno());
    return stream;
}

/// False if there is no more.
bool append_block(const Stream& stream, const std::string& file, std::string& bytes) {
    const std::size_t kept = bytes.size();
    bytes.resize(kept + block_bytes);
    const int count = gzread(stream.get(), &bytes[kept], block_bytes);

    int status = Z_OK;
    gzerror(stream.get(), &status);
    const Place whole_file{file};
    if (status == Z_ERRNO) whole_file.fail("cannot be read: " + describe_errno());
    if (status == Z_BUF_ERROR) whole_file.fail("the gzip data is cut short; copy or pack the file again");
    if (status != Z_OK) whole_file.fail("the gzip data is damaged; copy or pack the file again");
    if (gztell(stream.get()) > free_unpacked_bytes + max_packing_ratio * gzoffset(stream.get())) {
        whole_file.fail(fmt::format("it unpacks to over the limit of {} MiB and {} times its size; unpack it first",
                                    free_unpacked_bytes >> 20, max_packing_ratio));
    }

    bytes.resize(kept + static_cast<std::size_t>(count));
    return count > 0;
}

}  // namespace

std::filesystem::path existing_file(std::filesystem::path path, const Place& named_at) {
    std::error_code error;
    if (std::filesystem::is_regular_file(path, error)) return path;
    named_at.fail(fmt::format("there is no file \"{}\"; a path is taken from the folder of the file that names it",
                              path.string()));
}

std::string read_start(const std::filesystem::path& path, std::size_t most) {
    const Stream stream = open_stream(path);
    std::string bytes;
    while (bytes.size() < most && append_block(stream, path.string(), bytes)) {
    }
    if (bytes.size() > most) bytes.resize(most);
    return bytes;
}

std::string read_whole(const std::filesystem::path& path) {
    std::string bytes = read_start(path, max_whole_bytes);
    if (bytes.size() == max_whole_bytes) {
        Place{path.string()}.fail(fmt::format("the file is not under the limit of {} bytes", max_whole_bytes));
    }
    return bytes;
}

TextFile::TextFile(const std::filesystem::path& path) : place_{path.string()}, stream_(open_stream(path)) {
    refill();
    if (buffer_.starts_with(byte_order_mark)) unread_ = byte_order_mark.size();
}

bool TextFile::refill() {
    buffer_.erase(0, unread_);
    unread_ = 0;
    return append_block(stream_, place_.file, buffer_);
}

bool TextFile::next_line() {
    words_.clear();
    std::size_t length = 0;
    do {
        const std::string_view rest = std::string_view(buffer_).substr(unread_);
        while (length < rest.size() && !ends_text(rest[length])) ++length;
        if (length + 1 < rest.size()) break;  // the line's end is in sight, and so is the LF that may follow a CR
    } while (length <= max_line_bytes && refill());

    const std::string_view rest = std::string_view(buffer_).substr(unread_);
    if (rest.empty()) return false;
    ++place_.line;
    if (length > max_line_bytes) place_.fail(fmt::format("the line is over the limit of {} bytes", max_line_bytes));

    line_ = line_as_written_ = rest.substr(0, length);
    if (line_.find(no_break_space) != std::string_view::npos) line_ = plain_line_ = with_plain_spaces(line_);
    const std::string_view ending = rest.substr(length, 2);
    if (ending.starts_with('\0')) place_.fail("this is binary data or UTF-16, not text; save the file as UTF-8");
    line_has_end_ = !ending.empty();
    unread_ += length + (ending == "\r\n" ? 2 : ending.substr(0, 1).size());
    return true;
}

bool TextFile::next_words() {
    while (next_line()) {
        split_words(line_.substr(0, line_.find('#')), words_);
        if (!words_.empty()) return true;
    }
    return false;
}

std::string_view TextFile::comment() const {
    const std::size_t mark = line_.find('#');
    return mark == std::string_view::npos ? std::string_view{} : line_.substr(mark + 1);
}

double TextFile::real(std::size_t word, std::string_view meaning) const {
    if (const auto value = parse_real(words_[word])) return *value;
    const bool has_comma = words_[word].find(',') != std::string_view::npos;
    place_of(word).fail(fmt::format("{} must be a finite number, not {}{}", meaning, quote(words_[word]),
                                    has_comma ? "; write a decimal point, and blanks between columns" : ""));
}

std::int64_t TextFile::integer(std::size_t word, std::string_view meaning) const {
    if (const auto value = parse_integer(words_[word])) return *value;
    place_of(word).fail(fmt::format("{} must be a whole number, not {}", meaning, quote(words_[word])));
}

Vec3 TextFile::vector(std::size_t first_word, std::string_view meaning) const {
    return {real(first_word, meaning), real(first_word + 1, meaning), real(first_word + 2, meaning)};
}

Place TextFile::place_of(std::size_t word) const {
    return {place_.file, place_.line, words_[word].data() - line_.data() + 1};
}

}  // namespace quadrel

#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quadrel {

/// How far a growing file had come.
struct FileMark {
    std::uint64_t bytes = 0;
    std::array<std::uint64_t, 4> last_bytes{};

    bool operator==(const FileMark&) const = default;
};

/// Whether the file is still as it was when marked, but for what was appended since.
bool reaches(const std::filesystem::path& path, const FileMark& mark);

/// A file that is being written, with no buffer of its own. Every failure is a RunError with the path and the cause.
class OutputFile {
public:
    /// Creates the file, or cuts it back to `kept` bytes.
    explicit OutputFile(std::filesystem::path path, std::uint64_t kept = 0);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Adds all of `bytes` or, on failure, none of them: a full disk leaves no half record behind.
    void append(std::string_view bytes);

    /// Puts `bytes` at `offset`, over what is there or beyond the end. A gap that this leaves reads as zeros.
    void write_at(std::uint64_t offset, std::string_view bytes);

    /// Calls `write`, which adds to the file in several parts. If it throws, the file is cut back to its present size.
    void all_or_nothing(const std::function<void()>& write);

    // These wait until the contents are on the disk. Some file systems report a failed write only here.
    FileMark mark();
    void close();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }

private:
    bool cut_back() const;  ///< to `size_`
    void sync() const;
    [[noreturn]] void fail(int cause) const;

    std::filesystem::path path_;
    int descriptor_;
    std::uint64_t size_;
};

/// Has `write` fill a new file beside `path`, which then takes the place of `path` in one step. So whatever goes wrong,
/// `path` is either as it was or complete.
void replace_file(const std::filesystem::path& path, const std::function<void(OutputFile&)>& write);
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// Where `replace_file` writes first, unless a file of that name exists. Only a killed process leaves it behind.
std::filesystem::path draft_of(const std::filesystem::path& path);

/// The drafts in `folder` of the files with these names: `draft_of` each, and the numbered ones that `replace_file`
/// takes when that exists.
std::vector<std::filesystem::path> drafts_in(const std::filesystem::path& folder, std::span<const std::string> names);

/// Puts the complete file `draft_of(path)` in the place of `path`, in one step.
void adopt_draft(const std::filesystem::path& path);

/// The memory of `values`, for a binary file.
template <typename T>
std::string_view bytes_of(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace quadrel

#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "quadrel/error.hpp"

namespace quadrel {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view draft_ending = ".partial";

[[noreturn]] void fail_to_write(const fs::path& path, const std::error_code& cause) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), cause.message()));
}

void write_whole(const fs::path& path, const std::function<void(OutputFile&)>& write) {
    OutputFile file(path);
    write(file);
    file.close();
}

/// Makes an empty file beside `path` that no other process writes to. Several may be replacing `path` at once, as the
/// tasks of a job do that are all given one command.
fs::path create_draft(const fs::path& path) {
    for (int taken = 0;; ++taken) {
        fs::path draft = draft_of(path) += taken == 0 ? "" : std::to_string(taken);
        const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            ::close(descriptor);
            return draft;
        }
        if (errno != EEXIST) fail_to_write(path, {errno, std::generic_category()});
    }
}

std::optional<FileMark> mark_at(const fs::path& path, std::uint64_t bytes) {
    FileMark mark{bytes};
    const auto count = static_cast<std::streamsize>(std::min(bytes, sizeof mark.last_bytes));
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(bytes) - count).read(reinterpret_cast<char*>(mark.last_bytes.data()), count);
    return file ? std::optional(mark) : std::nullopt;
}

}  // namespace

bool reaches(const fs::path& path, const FileMark& mark) {
    return mark_at(path, mark.bytes) == mark;
}

OutputFile::OutputFile(fs::path path, std::uint64_t kept)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (kept == 0 ? O_TRUNC : 0), 0666)),
      size_(kept) {
    if (descriptor_ < 0) fail(errno);
    if (kept > 0 && !cut_back()) {
        const int cause = errno;
        ::close(descriptor_);
        fail(cause);
    }
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::append(std::string_view bytes) {
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(written);
        } else if (const int cause = errno; cause != EINTR) {
            cut_back();
            fail(cause);
        }
    }
    size_ += bytes.size();
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
    if (bytes.empty()) return;
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written >= 0) {
            bytes.remove_prefix(written);
            offset += written;
        } else if (errno != EINTR) {
            fail(errno);
        }
    }
    if (offset <= size_) return;
    size_ = offset;
    if (::lseek(descriptor_, static_cast<off_t>(size_), SEEK_SET) < 0) fail(errno);  // for the next `append`
}

void OutputFile::all_or_nothing(const std::function<void()>& write) {
    const std::uint64_t before = size_;
    try {
        write();
    } catch (...) {
        size_ = before;
        cut_back();
        throw;
    }
}

FileMark OutputFile::mark() {
    sync();
    const std::optional<FileMark> found = mark_at(path_, size_);
    if (!found) fail(ENOENT);
    return *found;
}

void OutputFile::close() {
    sync();
    if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

bool OutputFile::cut_back() const {
    const auto end = static_cast<off_t>(size_);
    return ::ftruncate(descriptor_, end) == 0 && ::lseek(descriptor_, end, SEEK_SET) == end;
}

void OutputFile::sync() const {
    // EINVAL: a pipe or a device, with no disk behind it.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
}

void OutputFile::fail(int cause) const {
    fail_to_write(path_, {cause, std::generic_category()});
}

void replace_file(const fs::path& path, const std::function<void(OutputFile&)>& write) {
    std::error_code error;
    if (fs::is_other(path, error)) {  // a pipe or a device, such as /dev/null, has to stay what it is
        write_whole(path, write);
        return;
    }
    const fs::path draft = create_draft(path);
    try {
        write_whole(draft, write);
        fs::rename(draft, path, error);
        if (error) fail_to_write(path, error);
    } catch (...) {
        fs::remove(draft, error);
        throw;
    }
}

void replace_file(const fs::path& path, std::string_view contents) {
    replace_file(path, [&](OutputFile& file) { file.append(contents); });
}

void adopt_draft(const fs::path& path) {
    std::error_code error;
    fs::rename(draft_of(path), path, error);
    if (error) fail_to_write(path, error);
}

fs::path draft_of(const fs::path& path) {
    return fs::path(path) += draft_ending;
}

std::vector<fs::path> drafts_in(const fs::path& folder, std::span<const std::string> names) {
    std::vector<fs::path> drafts;
    std::error_code no_folder;
    for (const fs::path& file : fs::directory_iterator(folder, no_folder)) {
        std::string ending = file.extension();
        ending.erase(ending.find_last_not_of("0123456789") + 1);
        if (ending == draft_ending && std::ranges::count(names, file.stem().string()) > 0) drafts.push_back(file);
    }
    return drafts;
}

}  // namespace quadrel

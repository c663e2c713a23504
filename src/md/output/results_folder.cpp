#include "md/output/results_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/file_names.hpp"
#include "base/output_file.hpp"
#include "base/text_file.hpp"
#include "md/input/keys/replica_table.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void cannot_use(const fs::path& folder, const std::error_code& cause) {
    throw InputError(fmt::format("cannot use {} for the results: {}", folder.string(), cause.message()));
}

/// Whether anything has this name, even a symbolic link that leads nowhere.
bool is_taken(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

/// The optional results that the identity in a folder lists.
std::set<std::string> listed_results(const fs::path& folder) try {
    const fs::path file = folder / results::identity;
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? RunIdentity::from_text(read_whole(file), file).results
                                              : std::set<std::string>{};
} catch (const InputError&) {
    return {};  // --overwrite is the cure for a damaged identity, so that must not stop it
}

/// Those, the ones in `optional`, and the ones that every run has; in the order of `results::all`.
std::vector<std::string> results_in(const fs::path& folder, std::set<std::string> optional = {}) {
    optional.merge(listed_results(folder));
    std::vector<std::string> names(results::all.begin(), results::all.end());
    names.insert(std::ranges::find(names, results::trajectory), optional.begin(), optional.end());
    return names;
}

/// The files with these names in a folder, and the drafts of them that killed runs have left.
std::vector<fs::path> with_drafts(const fs::path& folder, const std::vector<std::string>& names) {
    std::vector<fs::path> files = drafts_in(folder, names);
    for (const std::string& name : names) files.push_back(folder / name);
    return files;
}

void remove_result(const fs::path& file) {
    std::error_code error;
    fs::remove(file, error);
    if (error) cannot_use(file, error);
}

}  // namespace

std::string replica_folder_name(std::size_t number) {
    return fmt::format("replica-{:03}", number);
}

fs::path default_results_folder(fs::path run_file) {
    run_file = without_gz(run_file);
    if (run_file.extension() == ".toml") run_file.replace_extension();
    return run_file += ".out";
}

ResultsFolder::ResultsFolder(fs::path path, bool overwrite, Log log)
    : path_(std::move(path)),
      overwrite_(overwrite),
      log_(std::move(log)),
      had_lock_file_(is_taken(path_ / results::lock)) {
    std::error_code cause;
    if (is_taken(path_) && !fs::is_directory(path_, cause)) {
        cannot_use(path_, cause ? cause : std::make_error_code(std::errc::not_a_directory));
    }
    // Opening the lock file fails in a read-only folder. That is no fault until the run has to write.
    if (had_lock_file_) take_lock(0);
}

ResultsFolder::~ResultsFolder() {
    if (lock_ >= 0) ::close(lock_);
}

// NFS and Lustre pass a lock on to the other machines only if it is on a regular file that is open for writing. The
// system releases it when the process ends, however it ends.
bool ResultsFolder::take_lock(int flags) {
    lock_ = ::open((path_ / results::lock).c_str(), O_RDWR | O_CLOEXEC | flags, 0666);
    if (lock_ < 0) return false;
    failure_to_lock_ = ::flock(lock_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (failure_to_lock_ == EWOULDBLOCK) {
        ::close(std::exchange(lock_, -1));
        refuse_as_taken();
    }
    return true;
}

void ResultsFolder::refuse_as_taken() const {
    throw InputError(
        fmt::format("another run is writing to {}; wait for it, or choose another folder with --out", path_.string()));
}

void ResultsFolder::claim() {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) cannot_use(path_, error);
    if (::access(path_.c_str(), W_OK) != 0) cannot_use(path_, {errno, std::generic_category()});

    // If a lock file has appeared meanwhile, another run may have changed what this one has read of the folder.
    if (lock_ < 0 && !take_lock(had_lock_file_ ? 0 : O_CREAT | O_EXCL)) {
        const int cause = errno;
        if (cause == EEXIST) refuse_as_taken();
        cannot_use(path_ / results::lock, {cause, std::generic_category()});
    }
    if (const int cause = std::exchange(failure_to_lock_, 0); cause != 0) {
        log_(fmt::format("warning: the file system of {} has no locks ({}), so start no second run in that folder",
                         path_.string(), std::generic_category().message(cause)));
    }
}

bool ResultsFolder::has_earlier(const std::string& name) const {
    return !overwrite_ && is_taken(path_ / name);
}

std::optional<std::string> ResultsFolder::earlier_text(const std::string& name) const {
    std::error_code ignored;
    if (!has_earlier(name) || !fs::is_regular_file(path_ / name, ignored)) return std::nullopt;
    return read_whole(path_ / name);
}

std::vector<fs::path> ResultsFolder::earlier_replicas(std::size_t first) const {
    std::vector<fs::path> folders;
    if (!overwrite_ || !is_taken(path_ / results::identity)) return folders;
    for (std::size_t number = first; number < max_replicas; ++number) {
        if (fs::path folder = path_ / replica_folder_name(number); is_taken(folder / results::identity))
            folders.push_back(std::move(folder));
    }
    return folders;
}

void ResultsFolder::protect(const std::vector<fs::path>& inputs, const RunIdentity& identity) const {
    const auto spare_inputs = [&](const fs::path& file) {
        for (const fs::path& input : inputs) {
            std::error_code ignored;
            if (!fs::equivalent(input, file, ignored)) continue;
            throw InputError(fmt::format("this run would overwrite its own input {}; choose another folder with --out",
                                         input.string()));
        }
    };
    std::ranges::for_each(with_drafts(path_, results_in(path_, identity.results)), spare_inputs);
    for (const fs::path& folder : earlier_replicas(0))
        std::ranges::for_each(with_drafts(folder, results_in(folder)), spare_inputs);
}

void ResultsFolder::refuse_strangers() const {
    for (const char* name : results::all) {
        if (has_earlier(name)) refuse(fmt::format("{} exists, and is not from this run", (path_ / name).string()));
    }
}

void ResultsFolder::protect_users_files(const RunIdentity& identity) const {
    const std::set<std::string> earlier = listed_results(path_);
    for (const std::string& name : identity.results) {
        if (!has_earlier(name) || earlier.contains(name) || std::ranges::count(results::all, name) > 0) continue;
        throw InputError(
            fmt::format("{} exists, and is not from this run; move it away, or choose another folder with --out",
                        (path_ / name).string()));
    }
}

void ResultsFolder::refuse(const std::string& reason) {
    throw InputError(reason + "; choose another folder with --out, or give --overwrite to start again");
}

void ResultsFolder::start(const RunIdentity& identity, std::size_t replicas) {
    claim();
    for (const fs::path& folder : earlier_replicas(replicas)) {
        const ResultsFolder locked(folder, true);
        std::ranges::for_each(with_drafts(folder, results_in(folder)), remove_result);
        remove_result(folder / results::lock);
        std::error_code holds_users_files;
        fs::remove(folder, holds_users_files);
    }
    take_over(results_in(path_, identity.results), identity);
}

void ResultsFolder::resume(const RunIdentity& identity, const Records& records) {
    std::vector<std::string> names(results::of_an_end.begin(), results::of_an_end.end());
    for (const std::string& name : identity.results) {
        if (!records.has_file_like(name)) names.push_back(name);
    }
    take_over(names, identity);
}

void ResultsFolder::finish(const std::string& summary) const {
    replace_file(path_ / results::progress, summary);
    std::error_code error;
    fs::rename(path_ / results::progress, path_ / results::summary, error);
    if (error) throw RunError(fmt::format("cannot write {}: {}", (path_ / results::summary).string(), error.message()));
}

void ResultsFolder::take_over(const std::vector<std::string>& results_to_remove, const RunIdentity& identity) {
    claim();
    std::ranges::for_each(drafts_in(path_, results_in(path_, identity.results)), remove_result);
    for (const std::string& name : results_to_remove) remove_result(path_ / name);
    replace_file(path_ / results::identity, identity.to_text());
}

}  // namespace quadrel::md

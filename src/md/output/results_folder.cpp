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

}  // namespace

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

std::set<std::string> ResultsFolder::earlier_results() const try {
    const fs::path file = path_ / results::identity;
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? RunIdentity::from_text(read_whole(file), file).results
                                              : std::set<std::string>{};
} catch (const InputError&) {
    return {};  // --overwrite is the cure for a damaged identity, so that must not stop it
}

std::vector<std::string> ResultsFolder::all_results(const RunIdentity& identity) const {
    std::set<std::string> optional = earlier_results();
    optional.insert(identity.results.begin(), identity.results.end());
    std::vector<std::string> names(results::all.begin(), results::all.end());
    names.insert(std::ranges::find(names, results::trajectory), optional.begin(), optional.end());
    return names;
}

void ResultsFolder::protect(const std::vector<fs::path>& inputs, const RunIdentity& identity) const {
    const std::vector<std::string> names = all_results(identity);
    for (const fs::path& input : inputs) {
        for (const std::string& name : names) {
            std::error_code ignored;
            if (!fs::equivalent(input, path_ / name, ignored) &&
                !fs::equivalent(input, draft_of(path_ / name), ignored))
                continue;
            throw InputError(fmt::format("this run would overwrite its own input {}; choose another folder with --out",
                                         input.string()));
        }
    }
}

void ResultsFolder::refuse_strangers() const {
    for (const char* name : results::all) {
        if (has_earlier(name)) refuse(fmt::format("{} exists, and is not from this run", (path_ / name).string()));
    }
}

void ResultsFolder::protect_users_files(const RunIdentity& identity) const {
    const std::set<std::string> earlier = earlier_results();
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

void ResultsFolder::start(const RunIdentity& identity) {
    take_over(all_results(identity), identity);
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
    const auto remove = [](const fs::path& file) {
        std::error_code error;
        fs::remove(file, error);
        if (error) cannot_use(file, error);
    };
    for (const std::string& name : all_results(identity)) remove(draft_of(path_ / name));
    for (const std::string& name : results_to_remove) remove(path_ / name);
    replace_file(path_ / results::identity, identity.to_text());
}

}  // namespace quadrel::md

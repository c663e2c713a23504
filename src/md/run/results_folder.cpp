#include "md/run/results_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <span>
#include <utility>

#include "base/file_names.hpp"
#include "base/output_file.hpp"
#include "base/text_file.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace fs = std::filesystem;

namespace {

/// In the order of removal: a folder that is half cleared looks neither finished nor like a stranger's, and has no
/// checkpoint that its files do not reach. The first few tell how a run ended.
constexpr std::array result_names{results::summary,    results::final_state, results::final_pdb, results::last_good,
                                  results::rdf,        results::progress,    results::report,    results::checkpoint,
                                  results::trajectory, results::psf,         results::pdb,       results::msd,
                                  results::thermo,     results::identity};
constexpr std::size_t results_of_an_end = 6;

[[noreturn]] void cannot_use(const fs::path& folder, const std::error_code& cause) {
    throw InputError(fmt::format("cannot use {} for the results: {}", folder.string(), cause.message()));
}

/// True for a link that leads nowhere, too.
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

ResultsFolder::Lock::Lock(const fs::path& folder)
    : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) cannot_use(folder, {errno, std::generic_category()});
    // Any other failure means a file system with no locks, as on some clusters. That is no reason not to run.
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        ::close(descriptor_);
        throw InputError(fmt::format("another run is writing to {}; wait for it, or choose another folder with --out",
                                     folder.string()));
    }
}

ResultsFolder::Lock::~Lock() {
    ::close(descriptor_);
}

ResultsFolder::ResultsFolder(fs::path path, bool overwrite) : path_(std::move(path)), overwrite_(overwrite) {
    if (is_taken(path_)) lock_.emplace(path_);
}

bool ResultsFolder::has_earlier(const char* name) const {
    return lock_ && !overwrite_ && is_taken(path_ / name);
}

std::optional<std::string> ResultsFolder::earlier_text(const char* name) const {
    std::error_code ignored;
    if (!has_earlier(name) || !fs::is_regular_file(path_ / name, ignored)) return std::nullopt;
    return read_whole(path_ / name);
}

void ResultsFolder::protect(const std::vector<fs::path>& inputs) const {
    for (const fs::path& input : inputs) {
        for (const char* name : result_names) {
            std::error_code ignored;
            if (!fs::equivalent(input, path_ / name, ignored)) continue;
            throw InputError(fmt::format("this run would overwrite its own input {}; choose another folder with --out",
                                         input.string()));
        }
    }
}

void ResultsFolder::refuse_strangers() const {
    for (const char* name : result_names) {
        if (has_earlier(name)) refuse(fmt::format("{} exists, and is not from this run", (path_ / name).string()));
    }
}

void ResultsFolder::refuse(const std::string& reason) {
    throw InputError(reason + "; choose another folder with --out, or give --overwrite to start again");
}

void ResultsFolder::start(const RunIdentity& identity) {
    if (!lock_) {
        std::error_code error;
        fs::create_directories(path_, error);
        if (error) cannot_use(path_, error);
        lock_.emplace(path_);
        refuse_strangers();  // another run may have come first
    }
    take_over(result_names.size(), identity);
}

void ResultsFolder::resume(const RunIdentity& identity) const {
    take_over(results_of_an_end, identity);
}

void ResultsFolder::take_over(std::size_t results_to_remove, const RunIdentity& identity) const {
    if (::access(path_.c_str(), W_OK) != 0) cannot_use(path_, {errno, std::generic_category()});
    const auto remove = [](const fs::path& file) {
        std::error_code error;
        fs::remove(file, error);
        if (error) cannot_use(file, error);
    };
    for (const char* name : result_names) remove(draft_of(path_ / name));
    for (const char* name : std::span(result_names).first(results_to_remove)) remove(path_ / name);
    replace_file(path_ / results::identity, identity.to_text());
}

}  // namespace quadrel::md

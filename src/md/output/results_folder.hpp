#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/result_names.hpp"
#include "md/output/identity.hpp"
#include "md/output/records.hpp"
#include "md/protocol/log.hpp"

namespace quadrel::md {

/// RUN.out, beside RUN.toml or RUN.toml.gz.
std::filesystem::path default_results_folder(std::filesystem::path run_file);

/// The name of a replica's results folder, within that of its set.
std::string replica_folder_name(std::size_t number);

/// The folder for a run's results, and the lock that keeps other runs out of it while this object lives. It checks,
/// before anything is written, that the run overwrites neither its own input nor another run's results.
class ResultsFolder {
public:
    /// Changes nothing on the disk. Throws InputError if another run is using the folder.
    ResultsFolder(std::filesystem::path path, bool overwrite, Log log = keep_quiet);
    ResultsFolder(const ResultsFolder&) = delete;
    ResultsFolder& operator=(const ResultsFolder&) = delete;
    ~ResultsFolder();

    // Whether an earlier run has left the file `name`, and its text. With `overwrite`, the folder counts as empty.
    [[nodiscard]] bool has_earlier(const std::string& name) const;
    [[nodiscard]] std::optional<std::string> earlier_text(const std::string& name) const;

    /// Throws InputError if a result would overwrite one of the run's input files.
    void protect(const std::vector<std::filesystem::path>& inputs, const RunIdentity& identity) const;

    /// Throws InputError if the folder holds a file with the name of a result. It is for a folder with no record of
    /// which run wrote there.
    void refuse_strangers() const;

    /// Throws InputError if one of this run's optional results would replace a file that no earlier run has written.
    void protect_users_files(const RunIdentity& identity) const;

    /// Throws InputError with `reason`, and the advice to use --out or --overwrite.
    [[noreturn]] static void refuse(const std::string& reason);

    /// Needed before anything is written. Makes the folder and its lock file, unless they are there.
    /// Throws InputError if it cannot, or if another run has come first.
    void claim();

    /// Claims the folder, removes earlier results and no other file, and marks the folder as this run's. The folders
    /// of the first `replicas` replicas are left for those to start.
    void start(const RunIdentity& identity, std::size_t replicas = 0);

    /// Claims the folder for a run that resumes, and marks it as this run's. Of the results it removes only those that
    /// the end of a leg writes, and those that were begun after the checkpoint that has these `records`.
    void resume(const RunIdentity& identity, const Records& records);

    /// Replaces progress.json with summary.json, by a rename, so that at any moment the folder has just one of the two.
    void finish(const std::string& summary) const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    /// Opens the lock file with these extra flags, and locks it. Returns false, with errno, if it cannot be opened.
    bool take_lock(int flags);

    [[noreturn]] void refuse_as_taken() const;

    /// With `overwrite`, the folders of an earlier set's replicas, from the number `first` on.
    [[nodiscard]] std::vector<std::filesystem::path> earlier_replicas(std::size_t first) const;

    void take_over(const std::vector<std::string>& results_to_remove, const RunIdentity& identity);

    std::filesystem::path path_;
    bool overwrite_;
    Log log_;
    bool had_lock_file_;
    int lock_ = -1;            ///< the descriptor of the lock file
    int failure_to_lock_ = 0;  ///< the errno of a file system that has no locks, until the user is told
};

}  // namespace quadrel::md

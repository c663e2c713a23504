#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "md/run/identity.hpp"

namespace quadrel::md {

/// The names of the files that a run writes.
namespace results {
inline constexpr const char* identity = "fingerprint.json";  ///< written first
inline constexpr const char* checkpoint = "checkpoint.h5";
inline constexpr const char* thermo = "thermo.csv";
inline constexpr const char* rdf = "rdf.csv";
inline constexpr const char* msd = "msd.csv";
inline constexpr const char* trajectory = "trajectory.dcd";
inline constexpr const char* psf = "trajectory.psf";
inline constexpr const char* pdb = "trajectory.pdb";
inline constexpr const char* final_state = "final.xyz";
inline constexpr const char* final_pdb = "final.pdb";
inline constexpr const char* last_good = "last_good.xyz";
inline constexpr const char* report = "report.html";      ///< written by `report`, and removed with the rest
inline constexpr const char* progress = "progress.json";  ///< stands in for the summary until there is one
inline constexpr const char* summary = "summary.json";    ///< written last, so it marks a finished run
}  // namespace results

/// RUN.out, beside RUN.toml or RUN.toml.gz.
std::filesystem::path default_results_folder(std::filesystem::path run_file);

/// A run's claim on the folder for its results. No other run can use the folder while this lives.
class ResultsFolder {
public:
    /// Changes nothing on the disk. Throws InputError if another run is using the folder.
    ResultsFolder(std::filesystem::path path, bool overwrite);

    // With `overwrite`, the folder holds nothing from earlier.
    [[nodiscard]] bool has_earlier(const char* name) const;
    [[nodiscard]] std::optional<std::string> earlier_text(const char* name) const;

    /// Throws InputError if a result would take the place of one of these.
    void protect(const std::vector<std::filesystem::path>& inputs) const;

    /// Throws InputError if the folder holds any result from earlier.
    void refuse_strangers() const;

    /// Throws InputError, with the ways out.
    [[noreturn]] static void refuse(const std::string& reason);

    /// Makes the folder, removes earlier results and no other file, and marks the folder as this run's.
    void start(const RunIdentity& identity);

    /// The same, but it removes only what the end of a run writes.
    void resume(const RunIdentity& identity) const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const char* name) const { return path_ / name; }

private:
    /// An advisory lock on a folder. The system releases it when the process ends, however it ends.
    class Lock {
    public:
        explicit Lock(const std::filesystem::path& folder);
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock();

    private:
        int descriptor_;
    };

    void take_over(std::size_t results_to_remove, const RunIdentity& identity) const;

    std::filesystem::path path_;
    bool overwrite_;
    std::optional<Lock> lock_;
};

}  // namespace quadrel::md

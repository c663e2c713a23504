#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "quadrel/error.hpp"
#include "quadrel/input.hpp"
#include "quadrel/options.hpp"
#include "quadrel/profile.hpp"

namespace quadrel {

struct Progress {
    std::int64_t step = 0;
    std::int64_t last_step = 0;
    double seconds = 0;           ///< wall-clock time since `first_step`
    std::int64_t first_step = 0;  ///< where this call set out from
};

struct RunOptions {
    std::filesystem::path folder;  ///< for the results; if empty, RUN.out beside RUN.toml
    bool overwrite = false;        ///< replace whatever results the folder holds

    /// Called a few times a second, and after the last step. An exception from it ends the run and reaches the caller.
    std::function<void(const Progress&)> on_progress;

    /// Asked a few times a second. Once it says so, the run writes a checkpoint and returns.
    std::function<bool()> should_stop{};

    /// Likewise after so many seconds of wall-clock time.
    std::optional<double> time_limit{};

    /// Called once the input is read, and before the folder is written to. Until then, a kill loses nothing.
    std::function<void()> on_start{};

    bool profile = false;  ///< time each kernel, which slows the run and leaves its results as they are
};

enum class Ending { finished, stopped, time_limit };

struct RunResult {
    std::filesystem::path folder;
    std::string summary;  ///< the text of summary.json; or if the run has not finished, JSON with its step
    Ending ending = Ending::finished;
    std::optional<Profile> profile{};  ///< if it was asked for, and the run had not finished before
};

/// Runs every stage and writes the results. If the folder holds this run, it goes on from its checkpoint, or is left
/// as it is if it has finished.
/// Throws InputError, before the folder is touched, if the input is wrong or the folder holds other results;
/// or RunError if the run cannot go on.
RunResult run(const std::filesystem::path& run_file, const Options& options = {}, const RunOptions& run_options = {});
RunResult run(const Input& input, const Options& options = {}, const RunOptions& run_options = {});

}  // namespace quadrel

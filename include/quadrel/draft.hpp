#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "quadrel/error.hpp"

namespace quadrel {

struct DraftOptions {
    std::filesystem::path coordinates{};  ///< for a prmtop or a System; by default the file beside it
    std::optional<std::string> units{};   ///< "md" or "reduced"; by default as the input suggests
    std::filesystem::path run_file{};     ///< by default run.toml
    bool overwrite = false;
    std::function<void(const std::string&)> log{};  ///< is told what had to be made up
};

/// Writes a commented run file for `input`, which Quadrel accepts as it is, and returns its path. Throws InputError.
std::filesystem::path write_draft(const std::filesystem::path& input, const DraftOptions& options = {});

}  // namespace quadrel

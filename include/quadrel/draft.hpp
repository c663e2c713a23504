#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "quadrel/error.hpp"

namespace quadrel {

struct DraftOptions {
    std::filesystem::path coordinates{};  ///< for a topology or a System; by default the file beside it
    std::optional<std::string> units{};   ///< "md" or "reduced"; by default as the input suggests
    std::filesystem::path run_file{};     ///< by default run.toml
    bool overwrite = false;
    std::function<void(const std::string&)> log{};  ///< is told what had to be made up

    std::vector<std::filesystem::path> settings{};    ///< for a GROMACS topology: an .mdp for each stage
    std::filesystem::path index{};                    ///< and its .ndx
    std::vector<std::filesystem::path> parameters{};  ///< for a PSF; by default the files beside it
    std::vector<double> box{};                        ///< as the key `box` has it, for coordinates that have none
    std::vector<std::string> variables{};             ///< for a LAMMPS input, each as NAME=VALUE; they act as its -var
};

/// Writes a commented run file for `input`, which Quadrel accepts as it is, and returns its path. Throws InputError.
std::filesystem::path write_draft(const std::filesystem::path& input, const DraftOptions& options = {});

}  // namespace quadrel

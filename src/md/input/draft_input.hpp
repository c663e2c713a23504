#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "md/io/structure_reader.hpp"
#include "quadrel/draft.hpp"

namespace quadrel::md {

/// The input of `quadrel init`, with what the user has left open settled.
struct DraftInput {
    /// Throws InputError.
    DraftInput(const std::filesystem::path& input, const DraftOptions& options);

    std::filesystem::path file;
    std::filesystem::path coordinates;  ///< empty if `file` has them
    FileFormat format;
    Units units = md_units;
    Structure structure;
    std::vector<std::string> guesses;  ///< for the user to check
};

}  // namespace quadrel::md

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace quadrel::md {

/// What a set of replicas has said of itself in its folder, whether or not it has finished.
struct SetRecord {
    using Varied = std::vector<std::pair<std::string, std::vector<std::string>>>;  ///< keys, with each replica's value

    /// None if the folder holds a single run. Throws InputError if it holds none.
    static std::optional<SetRecord> of(const std::filesystem::path& folder);

    std::filesystem::path folder;
    std::vector<std::filesystem::path> replicas;  ///< their folders
    std::string state;
    std::vector<std::size_t> failed;
    std::vector<std::pair<std::string, std::string>> overview;
    Varied varied;
    bool exchanges = false;
};

/// The page with the replicas' means side by side, and their exchanges.
std::string report_of_set(const SetRecord& set);

}  // namespace quadrel::md

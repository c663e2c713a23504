#include "device/kernel_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace quadrel::device {
namespace {

std::string digest(const std::string& text) {
    return fmt::format("{:016x}", std::hash<std::string>{}(text));
}

std::filesystem::path entry_for(const std::filesystem::path& folder, const std::string& recipe) {
    return folder / (digest(recipe) + ".kernel");
}

}  // namespace

std::filesystem::path kernel_cache_folder() {
    for (const auto& [variable, below] :
         {std::pair{"QUADREL_CACHE", ""}, {"XDG_CACHE_HOME", "quadrel"}, {"HOME", ".cache/quadrel"}}) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') return std::filesystem::path(value) / below;
    }
    return {};
}

bool is_cached(const std::filesystem::path& folder, const std::string& recipe) {
    std::error_code ignored;
    return !folder.empty() && std::filesystem::exists(entry_for(folder, recipe), ignored);
}

std::string cached(const std::filesystem::path& folder, const std::string& recipe,
                   const std::function<std::string()>& compile) {
    if (folder.empty()) return compile();

    // An entry's first line is a digest of the recipe and the rest, so a half-written entry reads as a miss.
    const std::filesystem::path path = entry_for(folder, recipe);
    std::ifstream entry(path, std::ios::binary);
    std::string seal;
    std::ostringstream stored;
    if (std::getline(entry, seal) && stored << entry.rdbuf() && seal == digest(recipe + stored.str())) {
        return stored.str();
    }

    std::string binary = compile();
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    std::ofstream(path, std::ios::binary) << digest(recipe + binary) << '\n' << binary;
    return binary;
}

}  // namespace quadrel::device

#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace quadrel::device {

/// $QUADREL_CACHE, or else quadrel/ in the user's cache folder; empty if there is none.
std::filesystem::path kernel_cache_folder();

/// What `compile` gave for this `recipe` (source, options and compiler version), from `folder` if it is there.
/// The cache only saves time: a damaged entry is made anew, and a folder that cannot be written is passed over.
std::string cached(const std::filesystem::path& folder, const std::string& recipe,
                   const std::function<std::string()>& compile);

/// Whether `folder` has an entry for this `recipe`, sound or not.
bool is_cached(const std::filesystem::path& folder, const std::string& recipe);

}  // namespace quadrel::device

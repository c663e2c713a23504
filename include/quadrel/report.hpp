#pragma once

#include <filesystem>

#include "quadrel/error.hpp"

namespace quadrel {

/// Writes one HTML page about the run whose results are in `folder`, finished or not, and returns its path: `page`, or
/// by default report.html in the folder. Throws InputError if the folder holds no run.
std::filesystem::path write_report(const std::filesystem::path& folder, const std::filesystem::path& page = {});

}  // namespace quadrel

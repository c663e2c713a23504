#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "quadrel/error.hpp"

namespace quadrel {

/// Writes one HTML page about the run whose results are in `folder`, finished or not, and returns its path: `page`, or
/// by default report.html in the folder. Throws InputError if the folder holds no run.
std::filesystem::path write_report(const std::filesystem::path& folder, const std::filesystem::path& page = {});

struct Mean {
    double mean = 0;
    std::optional<double> error;  ///< one standard error, from the means of blocks; none if there is only one row
};

/// The means over one stage, without its first fifth.
struct StageMeans {
    std::string name;

    /// By the columns of thermo.csv, rmsd.csv and gyration.csv, with "density" and "area_per_lipid" where they apply.
    /// Empty for a minimisation, and for a stage that has no row.
    std::map<std::string, Mean> means;

    std::optional<std::size_t> replica{};  ///< its number, if the folder holds a set
};

/// For each stage of the run in `folder`, in their order; for a set, replica by replica. Throws InputError if the
/// folder holds no run.
std::vector<StageMeans> stage_means(const std::filesystem::path& folder);

}  // namespace quadrel

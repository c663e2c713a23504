#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "md/model/atom_arrays.hpp"
#include "md/output/radial_distribution.hpp"

namespace quadrel::md {

/// How far the reporters of a run have come, as a checkpoint keeps it.
struct Records {
    /// The files that grow, by name. A resumed run cuts each back to its mark, and one that has none starts anew.
    std::map<std::string, FileMark> files;

    /// Where the trajectory keys of [output] last changed. The frames before it are in files that are complete.
    std::int64_t frames_from_step = 0;

    /// 1 if trajectory.EXT was among those files, so that every later stage has a file of its own; else 0.
    std::int64_t main_trajectory_is_complete = 0;

    RadialDistribution::Sums rdf;
    std::vector<Vec3> origins;  ///< the positions that msd.csv measures from; empty until its first sample
    Mat3 box_at_origins{};
    AtomArrays averages{};  ///< what each Average has saved

    [[nodiscard]] std::uint64_t bytes_of(const std::string& name) const {
        return files.contains(name) ? files.at(name).bytes : 0;
    }

    /// Whether a file of this name has begun, with whatever ending.
    [[nodiscard]] bool has_file_like(const std::filesystem::path& name) const {
        return std::ranges::any_of(
            files, [&](const auto& file) { return std::filesystem::path(file.first).stem() == name.stem(); });
    }
};

}  // namespace quadrel::md

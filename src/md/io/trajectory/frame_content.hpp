#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

enum class TrajectoryFormat { dcd, xtc, gsd, xyz };

/// As a run file has them, and as the files end; in the order of `TrajectoryFormat`.
inline constexpr std::array trajectory_format_names{"dcd", "xtc", "gsd", "xyz"};

inline const char* name_of(TrajectoryFormat format) {
    return trajectory_format_names.at(static_cast<std::size_t>(format));
}

/// Which atoms the frames of a trajectory hold, and where they put them. Lists are by rising id.
struct FrameContent {
    std::vector<std::uint32_t> atoms{};  ///< empty for all

    /// All atoms are shifted to bring the mean of these to the middle of the box.
    std::vector<std::uint32_t> centred{};

    bool unwrap = false;  ///< atoms run on through periodic faces, and are not put back into the box

    /// For unwrapped frames, by id: the whole box vectors that bring together the molecules of a complex or a membrane
    /// that the input has on both sides of a face. Empty for none.
    std::vector<Vec3> laps{};
};

}  // namespace quadrel::md

#include "md/io/trajectory/trajectory_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "md/io/trajectory/dcd_writer.hpp"
#include "md/io/trajectory/gsd_writer.hpp"
#include "md/io/trajectory/xtc_writer.hpp"
#include "md/io/xyz/writer.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

/// Frames of extended XYZ need no header and no index: they simply follow one another.
class XyzWriter final : public TrajectoryWriter {
public:
    XyzWriter(const std::filesystem::path& path, const System& system, std::uint64_t kept)
        : TrajectoryWriter(path, kept), system_(system) {}

private:
    void append(const PiecewiseFrame& frame) override {
        append_xyz_frame(file(), system_, checked(frame, largest_float_coordinate));
    }

    const System& system_;
};

}  // namespace

PiecewiseFrame TrajectoryWriter::checked(const PiecewiseFrame& frame, double limit) const {
    return frame.with([this, limit, step = frame.step](std::size_t first, const std::vector<Vec3>& positions) {
        const auto fits = [&](Vec3 r) {
            return std::abs(r.x) < limit && std::abs(r.y) < limit && std::abs(r.z) < limit;
        };
        const auto stray = std::ranges::find_if_not(positions, fits);
        if (stray == positions.end()) return;
        const std::string cause =
            is_finite(*stray) ? fmt::format(
                                    "lies {:.4g} from the origin, and this format holds coordinates up to {:g}. Choose "
                                    "another trajectory_format, or turn trajectory_unwrap off",
                                    norm(*stray), limit)
                              : "has a position that is not finite";
        throw RunError(fmt::format("cannot write step {} to {}: its atom {} {}", step, file_.path().string(),
                                   first + (stray - positions.begin()) + 1, cause));
    });
}

std::unique_ptr<TrajectoryWriter> open_trajectory(TrajectoryFormat format, const std::filesystem::path& path,
                                                  const System& system, FrameSpacing spacing, std::uint64_t kept) {
    if (format == TrajectoryFormat::dcd) return std::make_unique<DcdWriter>(path, system, spacing, kept);
    if (format == TrajectoryFormat::xtc) return std::make_unique<XtcWriter>(path, kept);
    if (format == TrajectoryFormat::gsd) return std::make_unique<GsdWriter>(path, system, kept);
    return std::make_unique<XyzWriter>(path, system, kept);
}

}  // namespace quadrel::md

#pragma once

#include <filesystem>
#include <memory>

#include "base/output_file.hpp"
#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Single precision holds this much, even after a change of units.
inline constexpr double largest_float_coordinate = 1e37;

/// When the frames of a trajectory are taken, for a format that has no time in each frame.
struct FrameSpacing {
    std::int64_t steps = 1;
    double dt = 0;
    double first_time = 0;
};

/// A trajectory file that grows. After every frame, and after a failure such as a full disk, it holds whole frames that
/// any reader opens. Its bytes depend on nothing but the frames, so a run that resumes writes what an unbroken one
/// does.
class TrajectoryWriter {
public:
    virtual ~TrajectoryWriter() = default;

    /// Takes a frame from a `FrameMaker`. Throws RunError if the disk is full, or a position does not fit the format.
    void write(const PiecewiseFrame& frame) {
        file_.all_or_nothing([&] { append(frame); });
    }

    FileMark mark() { return file_.mark(); }
    void close() { file_.close(); }

protected:
    TrajectoryWriter(const std::filesystem::path& path, std::uint64_t kept) : file_(path, kept) {}

    OutputFile& file() { return file_; }

    /// The same frame, whose pieces throw RunError unless every coordinate is under `limit` in size.
    [[nodiscard]] PiecewiseFrame checked(const PiecewiseFrame& frame, double limit) const;

private:
    /// Adds a frame at the end of the file. Only its last write may make the frame count for a reader.
    virtual void append(const PiecewiseFrame& frame) = 0;

    OutputFile file_;
};

/// A writer for frames of `system`, which must outlive it. It goes on from `kept` bytes, if there are any.
std::unique_ptr<TrajectoryWriter> open_trajectory(TrajectoryFormat format, const std::filesystem::path& path,
                                                  const System& system, FrameSpacing spacing, std::uint64_t kept = 0);

}  // namespace quadrel::md

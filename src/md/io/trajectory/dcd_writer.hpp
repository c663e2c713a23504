#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/output_file.hpp"
#include "md/model/wrapping.hpp"

namespace quadrel::md {

/// When the frames of a trajectory are taken.
struct FrameSpacing {
    std::int64_t steps = 1;
    double dt = 0;
    std::int64_t first_step = 0;
};

/// Writes a CHARMM-style DCD file. After every frame, and after a failure, the file holds whole frames and their count.
/// Each frame is a `ViewerFrame`.
class DcdWriter {
public:
    /// Goes on from `kept` bytes, if there are any.
    DcdWriter(const std::filesystem::path& path, const System& system, FrameSpacing spacing, std::uint64_t kept = 0);

    /// Throws RunError if the disk is full, or a position does not fit single precision.
    void write_frame(const Box& box, std::vector<Vec3> positions);

    FileMark mark() { return file_.mark(); }
    void close() { file_.close(); }

private:
    [[nodiscard]] std::string control_record() const;

    OutputFile file_;
    FrameSpacing spacing_;
    double angstrom_;
    bool has_cell_;
    Wrapping wrapping_;
    std::int64_t frames_ = 0;
    std::string frame_;  ///< kept between frames, to spare a large allocation
};

}  // namespace quadrel::md

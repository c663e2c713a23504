#pragma once

#include <array>
#include <string>

#include "md/io/trajectory/dcd_layout.hpp"
#include "md/io/trajectory/trajectory_writer.hpp"

namespace quadrel::md {

/// Writes a CHARMM-style DCD file, in angstroms. Its header counts the frames, and gives their times as a first step,
/// an interval and a time step. A file that is continued keeps those three.
class DcdWriter final : public TrajectoryWriter {
public:
    DcdWriter(const std::filesystem::path& path, const System& system, FrameSpacing spacing, std::uint64_t kept = 0);

private:
    void append(const PiecewiseFrame& frame) override;
    void set_spacing(FrameSpacing spacing);
    [[nodiscard]] std::string control_record() const;

    double angstrom_;
    std::array<std::int32_t, dcd::control_words> control_{};
    std::int64_t frames_ = 0;
};

}  // namespace quadrel::md

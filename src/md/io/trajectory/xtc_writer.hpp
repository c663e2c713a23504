#pragma once

#include "md/io/trajectory/trajectory_writer.hpp"

namespace quadrel::md {

/// XTC holds thousandths of a length unit in 32-bit integers, and their differences too.
inline constexpr double largest_xtc_coordinate = 1e6;

/// Writes GROMACS's compressed XTC, with positions to 0.001 nm, or to as much of a reduced unit. Each frame stands by
/// itself, with its step, its time and its box.
class XtcWriter final : public TrajectoryWriter {
public:
    explicit XtcWriter(const std::filesystem::path& path, std::uint64_t kept = 0) : TrajectoryWriter(path, kept) {}

private:
    void append(const PiecewiseFrame& frame) override;
};

}  // namespace quadrel::md

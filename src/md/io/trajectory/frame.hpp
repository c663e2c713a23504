#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "md/io/trajectory/frame_content.hpp"
#include "md/model/wrapping.hpp"

namespace quadrel::md {

/// The atoms at one step, as a file is to hold them.
struct Frame {
    Box box;
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities{};  ///< empty in a trajectory
    std::int64_t step = 0;
    double time = 0;
    std::vector<Vec3> spins{};  ///< only of grains and rough spheres, and not in a trajectory
};

/// A frame of a trajectory, whose positions come a piece at a time, so that a writer need not have room for them all.
struct PiecewiseFrame {
    /// Takes the positions of some consecutive atoms, and the index in the frame of the first.
    using Visitor = std::function<void(std::size_t first, std::vector<Vec3> positions)>;

    Box box;
    std::size_t atoms = 0;
    std::function<void(const Visitor&)> for_each_piece;  ///< in order; each call works them out anew
    std::int64_t step = 0;
    double time = 0;

    /// The same frame, with `change` done to each piece on its way.
    [[nodiscard]] PiecewiseFrame with(
        std::function<void(std::size_t first, std::vector<Vec3>& positions)> change) const;

    [[nodiscard]] Frame whole() const;
};

PiecewiseFrame in_one_piece(Frame frame);

/// Most formats keep only a cell's lengths and angles, or a triangular matrix, and readers take a along x and b in the
/// xy plane. This turns a frame from a `FrameMaker` that way. A box with no periodic axis is not turned.
Frame in_standard_orientation(Frame frame);
PiecewiseFrame in_standard_orientation(const PiecewiseFrame& frame);

/// The cosines of a cell's angles alpha, beta and gamma, and the angles themselves in degrees.
Vec3 cell_cosines(const Box& box);
Vec3 cell_degrees(const Box& box);

/// Turns an engine's unwrapped positions into frames: it wraps, centres and selects the atoms.
class FrameMaker {
public:
    /// `system` must outlive this.
    explicit FrameMaker(const System& system, FrameContent content = {});

    /// That of the atoms in a frame, with the bonds among them. It serves to describe them, and not to compute forces.
    [[nodiscard]] const System& system() const { return part_ ? *part_ : whole_; }

    /// A left-handed box has one vector reversed: it spans the same lattice, and nothing is mirrored.
    [[nodiscard]] Frame arrange(Frame frame) const;

    /// The same a piece at a time, with the step and the time left at zero. The result must not outlive this.
    [[nodiscard]] PiecewiseFrame arrange_pieces(Box box, PositionSource unwrapped) const;

private:
    [[nodiscard]] PositionSource made_whole(const Box& box, PositionSource unwrapped) const;
    [[nodiscard]] PositionSource centred(const Box& box, PositionSource source) const;

    const System& whole_;
    FrameContent content_;
    Wrapping wrapping_;
    std::optional<System> part_;
};

}  // namespace quadrel::md

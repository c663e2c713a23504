#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "device/buffer.hpp"
#include "device/program.hpp"

namespace quadrel::device {

/// A real grid and its spectrum, in separate blocks. In both, z runs fastest and there is no padding.
struct FourierJob {
    /// The last two are the halves of a transform that several ranks share, each with its own slab.
    enum class Axes {
        all,
        y_and_z,  ///< of each plane by itself
        x,        ///< `grid` then has complex numbers, laid out like the spectrum
    };

    std::array<std::uint32_t, 3> points{};  ///< along x, y and z
    bool is_double = false;
    std::shared_ptr<Memory> grid;

    /// Pairs of a real and an imaginary part, for the `spectrum_depth` frequencies along z that are not negative.
    std::shared_ptr<Memory> spectrum;

    /// While this word is zero, nobody needs the results, and a back end may skip the work. May be left out.
    Buffer<std::uint32_t> gate;

    Axes axes = Axes::all;

    [[nodiscard]] std::uint32_t spectrum_depth() const { return points[2] / 2 + 1; }
    [[nodiscard]] std::size_t grid_size() const { return std::size_t{points[0]} * points[1] * points[2]; }
    [[nodiscard]] std::size_t spectrum_size() const { return std::size_t{points[0]} * points[1] * spectrum_depth(); }
};

/// Neither is normalised, so one after the other multiplies the grid by the points along the job's axes. Both give the
/// same bits every time.
struct Fourier {
    Launch forward;   ///< sums grid(n) exp(-2 pi i k n / points), and leaves the grid alone
    Launch backward;  ///< the same with +, from the spectrum, which it spoils
};

}  // namespace quadrel::device

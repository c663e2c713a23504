#pragma once

#include <cstddef>
#include <cstdint>

// CHARMM's kind of DCD file, as a run writes it.
namespace quadrel::md::dcd {

inline constexpr std::size_t control_words = 20;  ///< they follow "CORD"
inline constexpr std::size_t title_bytes = 80;

/// The places of what we set among the control words.
enum StepControl {
    frame_count = 0,
    first_step = 1,
    steps_per_frame = 2,
    last_step = 3,
    time_step = 9,
    has_cell = 10,
    version = 19
};

/// The cell and each of x, y and z are a record, with its length before and after it.
constexpr std::size_t frame_bytes(std::size_t atoms, bool with_cell) {
    constexpr std::size_t lengths = 2 * sizeof(std::int32_t);
    return (with_cell ? lengths + 6 * sizeof(double) : 0) + 3 * (lengths + atoms * sizeof(float));
}

}  // namespace quadrel::md::dcd

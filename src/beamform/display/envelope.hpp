#pragma once

#include <vector>

#include "formats/array.hpp"
#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

/// Of one of `images`, at each point. That of an RF image takes a Hilbert transform along the grid's last axis.
std::vector<double> envelope_of(const Array& images, std::size_t frame, const Grid& grid);

/// Whether the steps in depth are fine enough for that transform. The grid must have axes.
bool resolves_rf(const Grid& grid, double wavelength);

/// The RMS frequency of one frame of `rf`, whose axes are [frame, transmit, element, sample].
double mean_frequency(const Array& rf, std::size_t frame, double sampling_frequency);

}  // namespace quadrel::ultrasound

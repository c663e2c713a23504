#include "beamform/display/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace quadrel::ultrasound {

namespace {

/// In points. The differences of a sine wave are 2 pi / period times as large as the wave.
double mean_period(const Array& images, std::size_t first, std::size_t count, std::size_t depths) {
    double values = 0;
    double differences = 0;
    for (std::size_t k = 1; k < count; ++k) {
        if (k % depths == 0) continue;
        values += std::pow(images.number(first + k), 2);
        differences += std::pow(images.number(first + k) - images.number(first + k - 1), 2);
    }
    return differences > 0 && std::isfinite(values) ? 2 * std::numbers::pi * std::sqrt(values / differences) : 0;
}

}  // namespace

std::vector<double> envelope_of(const Array& images, std::size_t frame, const Grid& grid) {
    std::vector<double> envelope(grid.size());
    const std::size_t first = frame * envelope.size();
    if (images.is_complex) {
        for (std::size_t k = 0; k < envelope.size(); ++k) {
            envelope[k] = std::hypot(images.number(2 * (first + k)), images.number(2 * (first + k) + 1));
        }
        return envelope;
    }

    // The transform's weights are 2 / (pi n) for odd n. Under Hann's window they serve for periods from 2.1 points to
    // half their reach.
    const std::size_t depths = grid.shape().back();
    const auto reach =
        static_cast<std::size_t>(std::clamp(4 * mean_period(images, first, envelope.size(), depths), 96.0, 8192.0));
    std::vector<double> weights(reach);
    for (std::size_t n = 1; n < reach; n += 2) {
        const double angle = std::numbers::pi * static_cast<double>(n);
        weights[n] = (1 + std::cos(angle / static_cast<double>(reach))) / angle;
    }
#pragma omp parallel for
    for (std::size_t k = 0; k < envelope.size(); ++k) {
        double quadrature = 0;
        for (std::size_t n = 1; n < reach; n += 2) {
            if (k % depths >= n) quadrature += weights[n] * images.number(first + k - n);
            if (k % depths + n < depths) quadrature -= weights[n] * images.number(first + k + n);
        }
        envelope[k] = std::hypot(images.number(first + k), quadrature);
    }
    return envelope;
}

double mean_frequency(const Array& rf, std::size_t frame, double sampling_frequency) {
    const std::size_t samples = rf.shape.back();
    const std::size_t count = rf.numbers() / rf.shape.front();
    double squares = 0;
    double differences = 0;
    for (std::size_t first = frame * count; first < (frame + 1) * count; first += samples) {
        double mean = 0;
        for (std::size_t k = first; k < first + samples; ++k) mean += rf.number(k) / static_cast<double>(samples);
        for (std::size_t k = first + 1; k < first + samples; ++k) {
            squares += std::pow(rf.number(k) - mean, 2);
            differences += std::pow(rf.number(k) - rf.number(k - 1), 2);
        }
    }
    // The differences of a sine wave are 2 sin(pi f / fs) times as large as the wave.
    const double sine = squares > 0 && std::isfinite(squares) ? std::sqrt(differences / squares) / 2 : 0;
    return sampling_frequency * std::asin(std::min(sine, 1.0)) / std::numbers::pi;
}

// An echo's period in depth is half a wavelength. The top of a wide band, at 1.5 times the centre, needs two points.
bool resolves_rf(const Grid& grid, double wavelength) {
    const Grid::Axis& depths = grid.axes.back();
    const double step = std::abs(depths.back() - depths.front()) / static_cast<double>(depths.size() - 1);
    return 6 * step <= wavelength;
}

}  // namespace quadrel::ultrasound

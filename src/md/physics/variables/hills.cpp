#include "md/physics/variables/hills.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace quadrel::md {
namespace {

/// The Gaussian factor of a hill at each point of one axis.
std::vector<double> hill_shape(const Variables& variables, std::size_t axis, double place) {
    if (axis >= variables.metadynamics->dimensions.size()) return {1};
    const auto& [variable, width, grid] = variables.metadynamics->dimensions[axis];
    std::vector<double> shape(hill_axes(variables)[axis].points);
    for (std::size_t point = 0; point < shape.size(); ++point) {
        const double plain = grid.from + (static_cast<double>(point) - 1) * grid.width() - place;
        const double widths =
            (variables.list[variable].is_periodic() ? kernels::short_way_round(plain) : plain) / width;
        shape[point] = std::abs(widths) < 6 ? std::exp(-widths * widths / 2) : 0;
    }
    return shape;
}

/// exp(c / kT) is the mean of exp(V / kT) in the biased ensemble, in which a point has the weight exp(V / (g - 1) kT).
double offset_of(const Metadynamics& metadynamics, std::span<const double> coefficients) {
    const double highest = std::ranges::max(coefficients);
    double weights = 0;
    double weighted = 0;
    for (const double bias : coefficients) {
        const double depth = (bias - highest) / metadynamics.kt;
        const double weight = std::exp(depth / (metadynamics.bias_factor - 1));
        weights += weight;
        weighted += weight * std::exp(depth);
    }
    return highest + metadynamics.kt * std::log(weighted / weights);
}

}  // namespace

std::array<kernels::HillAxis, 2> hill_axes(const Variables& variables) {
    constexpr std::uint32_t spare_points = 3;
    const std::vector<Metadynamics::Dimension>& dimensions = variables.metadynamics->dimensions;
    const auto axis_of = [&](const Metadynamics::Dimension& dimension) {
        const auto intervals = static_cast<std::uint32_t>(dimension.grid.count);
        return kernels::HillAxis{dimension.grid.from, 1 / dimension.grid.width(), intervals,
                                 intervals + (variables.list[dimension.variable].is_periodic() ? 0 : spare_points),
                                 static_cast<std::uint32_t>(dimension.variable)};
    };
    const kernels::HillAxis first = axis_of(dimensions.front());
    return {first, dimensions.size() > 1 ? axis_of(dimensions.back()) : kernels::HillAxis{0, 0, 1, 1, first.variable}};
}

std::vector<double> no_hills(const Variables& variables) {
    if (!variables.metadynamics) return std::vector<double>(kernels::HILL_COEFFICIENTS);
    const auto [first, second] = hill_axes(variables);
    return std::vector<double>(kernels::HILL_COEFFICIENTS + std::size_t{first.points} * second.points);
}

void add_hills(const Variables& variables, const std::vector<HillPlace>& places, std::vector<double>& hills) {
    const Metadynamics& metadynamics = *variables.metadynamics;
    const auto [first, second] = hill_axes(variables);
    const std::span<double> coefficients = std::span(hills).subspan(kernels::HILL_COEFFICIENTS);
    for (const HillPlace& place : places) {
        const double bias = kernels::grid_bias(first, second, coefficients.data(), place[0], place[1]).energy;
        const double height =
            metadynamics.height * std::exp(-bias / ((metadynamics.bias_factor - 1) * metadynamics.kt));
        const std::vector<double> along_first = hill_shape(variables, 0, place[0]);
        const std::vector<double> along_second = hill_shape(variables, 1, place[1]);
        for (std::size_t row = 0; row < second.points; ++row) {
            for (std::size_t point = 0; point < first.points && along_second[row] > 0; ++point)
                coefficients[point + first.points * row] += height * along_first[point] * along_second[row];
        }
    }
    hills[kernels::HILL_OFFSET] = offset_of(metadynamics, coefficients);
}

}  // namespace quadrel::md

#include "html/plot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "html/canvas.hpp"

namespace quadrel {
namespace {

struct ValueRange {
    double least = std::numeric_limits<double>::max();
    double most = std::numeric_limits<double>::lowest();

    void include(double value) {
        if (std::isnan(value)) return;
        least = std::min(least, value);
        most = std::max(most, value);
    }
};

template <typename Named>
std::vector<std::string> legend_of(const std::vector<Named>& items) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), &Named::name);
    return names;
}

/// The lowest and the highest point of each thin strip, in their order.
std::vector<Canvas::Spot> outline(std::span<const double> x, std::span<const double> values, const Scale& across) {
    constexpr double strip = 1.0 / 600;
    std::vector<Canvas::Spot> spots;
    for (std::size_t first = 0, end = 0; first < x.size(); first = end) {
        const double limit = across.share_of(x[first]) + strip;
        while (end < x.size() && across.share_of(x[end]) < limit) ++end;
        const auto [lowest, highest] = std::minmax_element(values.begin() + first, values.begin() + end);
        const auto add = [&](auto value) {
            if (!std::isnan(*value)) spots.push_back({across.share_of(x[value - values.begin()]), *value});
        };
        add(std::min(lowest, highest));
        if (lowest != highest) add(std::max(lowest, highest));
    }
    return spots;
}

/// The values plus `side` times their errors; empty if there are no errors.
std::vector<double> edge_of_band(const Graph::Curve& curve, double side) {
    std::vector<double> edge(curve.errors.size());
    for (std::size_t k = 0; k < edge.size(); ++k) edge[k] = curve.values[k] + side * curve.errors[k];
    return edge;
}

}  // namespace

std::string Plot::svg() const {
    ValueRange range;
    for (const Series& one : series) {
        for (const Point& point : one.points) range.include(point.value);
    }
    const auto [least, most] = range;
    Canvas canvas(x_name, y_name,
                  least > 0 && most > 30 * least ? Scale::logarithmic(least, most) : Scale::linear(0, most, 0.1),
                  legend_of(series));

    const auto share_of = [&](std::size_t place) { return (place + 0.5) / places.size(); };
    for (std::size_t place = 0; place < places.size(); ++place) canvas.label(share_of(place), places[place]);
    for (std::size_t number = 0; number < series.size(); ++number) {
        std::vector<Canvas::Spot> spots;
        for (const auto& [place, value, error] : series[number].points) {
            spots.push_back({share_of(place), value});
            canvas.line(number, {{share_of(place), value - error}, {share_of(place), value + error}});
            canvas.dot(number, spots.back());
        }
        canvas.line(number, spots, 0.4);
    }
    return canvas.svg();
}

std::string Graph::svg() const {
    ValueRange range;
    for (const Curve& curve : curves) {
        for (const double value : curve.values) range.include(std::min(value, ceiling));
        for (const double side : {-1, 1}) {
            for (const double value : edge_of_band(curve, side)) {
                if (value > 0 || !is_logarithmic_in_y) range.include(std::min(value, ceiling));
            }
        }
    }
    if (range.least > range.most) range = {0, 0};
    const Scale upwards = is_logarithmic_in_y && range.least > 0 ? Scale::logarithmic(range.least, range.most)
                                                                 : Scale::linear(range.least, range.most, 0.05);
    Canvas canvas(x_name, y_name, upwards, legend_of(curves));

    const Scale across = is_logarithmic_in_x && x.front() > 0 ? Scale::logarithmic(x.front(), x.back())
                                                              : Scale::linear(x.front(), x.back());
    for (const auto& [value, text] : across.ticks()) canvas.label(across.share_of(value), text);
    for (const double division : divisions) {
        if (division > x.front() && division < x.back()) canvas.divide(across.share_of(division));
    }
    for (std::size_t number = 0; number < curves.size(); ++number) {
        const std::vector<Canvas::Spot> spots = outline(x, curves[number].values, across);
        canvas.line(number, spots);
        for (const double side : {-1, 1}) {
            if (!curves[number].errors.empty())
                canvas.line(number, outline(x, edge_of_band(curves[number], side), across), 0.3);
        }
        if (spots.size() == 1) canvas.dot(number, spots.front());
    }
    return canvas.svg();
}

}  // namespace quadrel

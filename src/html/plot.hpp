#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace quadrel {

/// Positive values, over labelled places. The scale is logarithmic if they span more than a factor of 30.
struct Plot {
    struct Point {
        std::size_t place;
        double value;
        double error;
    };
    struct Series {
        std::string name;
        std::vector<Point> points;
    };

    std::string x_name;
    std::string y_name;
    std::vector<std::string> places;
    std::vector<Series> series;  ///< with one point at least

    [[nodiscard]] std::string svg() const;
};

/// Curves over a common axis. However many points they have, the picture stays small, and shows every extreme.
struct Graph {
    struct Curve {
        std::string name;
        std::span<const double> values;    ///< one for each x; a NaN is left out
        std::span<const double> errors{};  ///< likewise, for a pale line on either side; or none
    };

    std::string x_name;
    std::string y_name;
    std::span<const double> x;  ///< rising, and one at least
    std::vector<Curve> curves;
    std::vector<double> divisions{};                           ///< values of x that get a dashed line
    double ceiling = std::numeric_limits<double>::infinity();  ///< higher peaks are cut off
    bool is_logarithmic_in_x = false;                          ///< unless some x is not positive
    bool is_logarithmic_in_y = false;                          ///< likewise

    [[nodiscard]] std::string svg() const;
};

}  // namespace quadrel

#pragma once

#include <span>

namespace quadrel::md {

struct Estimate {
    double mean = 0;
    double error = 0;  ///< one standard error

    /// Otherwise the series is too short for its correlations, and the error may be too small.
    bool is_settled = false;
};

/// The error comes from the means of blocks of 1, 2, 4, ... values (Flyvbjerg and Petersen, 1989). Needs two values.
Estimate block_average(std::span<const double> values);

/// Of the least-squares line. Needs two x that differ.
double fitted_slope(std::span<const double> x, std::span<const double> y);

}  // namespace quadrel::md

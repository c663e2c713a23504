#include "md/physics/pair/force_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {
namespace {

/// A spline aims for half of its own bound, so the table may take the other half.
constexpr double force_table_error_bound = spline_error_bound / 2;

constexpr int mantissa_bits = std::numeric_limits<float>::digits - 1;

/// The cubic that meets `function` at the Chebyshev nodes of [0, length], which is nearly the best one.
kernels::ForcePiece cubic_through(const auto& function, double length) {
    std::array<double, 4> nodes{};
    std::array<double, 4> c{};
    for (int k = 0; k < 4; ++k) {
        nodes[k] = length * (1 - std::cos(std::numbers::pi * (k + 0.5) / 4)) / 2;
        c[k] = function(nodes[k]);
    }
    // Divided differences give Newton's form, which is then multiplied out.
    for (int order = 1; order < 4; ++order) {
        for (int k = 3; k >= order; --k) c[k] = (c[k] - c[k - 1]) / (nodes[k] - nodes[k - order]);
    }
    for (int node = 2; node >= 0; --node) {
        for (int k = node; k < 3; ++k) c[k] -= nodes[node] * c[k + 1];
    }
    return {static_cast<float>(c[0]), static_cast<float>(c[1]), static_cast<float>(c[2]), static_cast<float>(c[3])};
}

double median_force(const PairSpline& spline) {
    std::vector<double> slopes;
    slopes.reserve(spline.pieces.size());
    for (const PairSpline::Piece& piece : spline.pieces) slopes.push_back(piece[1]);
    return median_size(std::move(slopes)) / spline.piece_length();
}

/// The curve that maps a spline's range onto so many octaves, but for its `row_shift`.
kernels::ForceCurve curve_over(const PairSpline& spline, int octaves) {
    const double end = std::ldexp(1, octaves);
    const double scale = (end - 1) / (spline.cutoff * spline.cutoff - spline.from * spline.from);
    return {static_cast<float>(scale), static_cast<float>(1 - scale * spline.from * spline.from),
            static_cast<float>(end), 0};
}

/// The pieces of a curve from the cutoff inwards, up to the first that misses the error bound.
std::vector<kernels::ForcePiece> fit_pieces(const PairSpline& spline, kernels::ForceCurve curve, int pieces_in_octave) {
    const auto distance_at = [&](double s) { return std::sqrt(std::max(0.0, (s - curve.offset) / curve.scale)); };
    const auto force_at = [&](double s) { return -spline.at(distance_at(s)).slope; };
    std::vector<kernels::ForcePiece> pieces;
    double largest_force = median_force(spline);
    for (double end = curve.end; end > 1;) {
        const double length = std::ldexp(1, std::ilogb(std::nextafter(end, 0))) / pieces_in_octave;
        const double start = end - length;
        const kernels::ForcePiece piece =
            cubic_through([&](double d) { return force_at(start + d) / distance_at(start + d); }, length);

        // The spline may have details that are finer than this piece, so each of its own pieces gets some samples.
        const int samples = 8 + static_cast<int>(4 * (distance_at(end) - distance_at(start)) / spline.piece_length());
        for (int sample = samples; sample >= 0; --sample) {
            const double d = length * sample / samples;
            const double r = distance_at(start + d);
            const PairSpline::Point wanted = spline.at(r);
            const double error = std::abs(r * kernels::force_over_r_in(piece, static_cast<float>(d)) + wanted.slope);
            const double round_off = std::abs(wanted.curvature) * r * std::numeric_limits<float>::epsilon() / 2;
            largest_force = std::max(largest_force, std::abs(wanted.slope));
            if (!std::isfinite(error) || error > force_table_error_bound * largest_force + round_off) return pieces;
        }
        pieces.push_back(piece);
        end = start;
    }
    return pieces;
}

/// Appends a spline's rows to the table, over the fewest octaves that meet the error bound, and returns its curve.
std::optional<kernels::ForceCurve> append_curve(const PairSpline& spline, std::size_t most_rows, ForceTable& table) {
    constexpr int most_octaves = 16;  // enough for a start at 1/256 of the cutoff
    const int pieces_in_octave = 1 << (mantissa_bits - table.low_bits);
    for (int octaves = 1; octaves <= most_octaves; ++octaves) {
        if (table.rows.size() + 2 + static_cast<std::size_t>(octaves) * pieces_in_octave > most_rows) break;
        kernels::ForceCurve curve = curve_over(spline, octaves);
        const std::vector<kernels::ForcePiece> pieces = fit_pieces(spline, curve, pieces_in_octave);
        const int missing = octaves * pieces_in_octave - static_cast<int>(pieces.size());
        if (missing > 2 * pieces_in_octave) break;  // a further octave shortens only the pieces near the start
        if (missing > 0) continue;
        table.rows.push_back({std::numeric_limits<float>::quiet_NaN(), 0, 0, 0});
        curve.row_shift = static_cast<int>(table.rows.size()) - (std::bit_cast<int>(1.0F) >> table.low_bits);
        table.rows.insert(table.rows.end(), pieces.rbegin(), pieces.rend());
        table.rows.emplace_back();
        return curve;
    }
    return {};
}

std::optional<ForceTable> fit_with(int low_bits, const ForceField& force_field, std::size_t most_rows) {
    const std::size_t types = force_field.type_count();
    const kernels::ForceCurve no_force{0, 1, 1, -(std::bit_cast<int>(1.0F) >> low_bits)};  // stays in row 0
    ForceTable table{low_bits, std::vector(types * types, no_force), {kernels::ForcePiece{}}};
    for (const auto& [pair, spline] : force_field.splines) {
        const std::optional<kernels::ForceCurve> curve = append_curve(spline, most_rows, table);
        if (!curve) return {};
        table.curves[pair.first * types + pair.second] = table.curves[pair.second * types + pair.first] = *curve;
    }
    return table;
}

}  // namespace

std::optional<ForceTable> fit_force_table(const ForceField& force_field, std::size_t most_rows) {
    if (force_field.splines.empty()) return {};
    for (int leading_bits = 3; std::size_t{1} << leading_bits < most_rows; ++leading_bits) {
        if (std::optional<ForceTable> table = fit_with(mantissa_bits - leading_bits, force_field, most_rows))
            return table;
    }
    return {};
}

}  // namespace quadrel::md

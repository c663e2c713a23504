#include "md/engine/forces/pme/splines.hpp"

#include <complex>
#include <numbers>

#include "md/physics/ewald/ewald.kernel.h"

namespace quadrel::md {

using kernels::MOST_ORDER;

std::vector<double> spline_table(int order) {
    std::vector<double> table(std::size_t{MOST_ORDER} * MOST_ORDER);
    table[0] = 1;
    // The B-spline recursion, applied to the coefficients. Each iteration goes from n = `points` weights w to n + 1:
    // with the offset t, the new w[k] is ((t + n - k) w[k - 1] + (1 + k - t) w[k]) / n.
    for (int points = 1; points < order; ++points) {
        const auto at = [shorter = table](int power, int point) {
            return power < 0 || point < 0 ? 0 : shorter[power * MOST_ORDER + point];
        };
        for (int power = 0; power <= points; ++power) {
            for (int k = 0; k <= points; ++k) {
                table[power * MOST_ORDER + k] = (at(power - 1, k - 1) + (points - k) * at(power, k - 1) +
                                                 (1 + k) * at(power, k) - at(power - 1, k)) /
                                                points;
            }
        }
    }
    return table;
}

std::vector<double> spline_moduli(int order, int points) {
    const std::vector<double> table = spline_table(order);
    std::vector<double> factors(points);
    for (int wave = 0; wave < points; ++wave) {
        std::complex<double> blur;
        for (int k = 0; k < order; ++k) blur += table[k] * std::polar(1.0, 2 * std::numbers::pi * wave * k / points);
        factors[wave] = 2 * wave == points ? 0 : 1 / std::norm(blur);
    }
    return factors;
}

}  // namespace quadrel::md

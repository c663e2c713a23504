#include "md/io/common/pair_coefficients.hpp"

#include <cmath>

namespace quadrel::md {

PairCoefficients PairCoefficients::of(double sigma, double epsilon) {
    const double sixth_power = std::pow(sigma, 6);
    return {4 * epsilon * sixth_power * sixth_power, 4 * epsilon * sixth_power};
}

StatedPair PairCoefficients::stated(const Place& place) const {
    StatedPair pair;
    if (repulsion == 0 && attraction == 0) return pair;
    if (repulsion <= 0) place.refuse("a Lennard-Jones pair whose coefficient of r^-12 is not positive");
    if (attraction > 0) {
        pair.sigma = std::pow(repulsion / attraction, 1.0 / 6);
        pair.epsilon = attraction * attraction / (4 * repulsion);
    } else {
        pair.epsilon = 1;
        pair.sigma = std::pow(repulsion / 4, 1.0 / 12);
        pair.attraction = attraction / of(pair.sigma, pair.epsilon).attraction;
    }
    return pair;
}

}  // namespace quadrel::md

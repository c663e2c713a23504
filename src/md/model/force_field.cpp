#include "md/model/force_field.hpp"

#include <algorithm>
#include <cmath>

namespace quadrel::md {

PairSpline::Point PairSpline::at(double r) const {
    const double length = piece_length();
    const double x = (r - from) / length;
    const double index = std::clamp(std::floor(x), 0.0, static_cast<double>(pieces.size() - 1));
    const double t = x - index;
    const auto [c0, c1, c2, c3] = pieces[static_cast<std::size_t>(index)];
    return {c0 + t * (c1 + t * (c2 + t * c3)), (c1 + t * (2 * c2 + 3 * t * c3)) / length,
            (2 * c2 + 6 * t * c3) / (length * length)};
}

void ForceField::set_pair(std::size_t a, std::size_t b, const LennardJones& value) {
    pairs[a * type_count() + b] = value;
    pairs[b * type_count() + a] = value;
}

const PairSpline* ForceField::spline(std::size_t a, std::size_t b) const {
    const auto found = splines.find(std::minmax(a, b));
    return found == splines.end() ? nullptr : &found->second;
}

void ForceField::set_spline(std::size_t a, std::size_t b, PairSpline value) {
    set_pair(a, b, {});
    splines[std::minmax(a, b)] = std::move(value);
}

double ForceField::own_range() const {
    double longest = coulomb.method == CoulombMethod::none ? 0 : coulomb.cutoff;
    for (const LennardJones& pair : pairs) {
        if (pair.acts()) longest = std::max(longest, pair.cutoff);
    }
    for (const auto& [types, tabulated] : splines) longest = std::max(longest, tabulated.cutoff);
    return longest;
}

}  // namespace quadrel::md

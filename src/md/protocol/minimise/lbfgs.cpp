#include "md/protocol/minimise/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace quadrel::md {

namespace {

constexpr std::size_t most_correction_pairs = 8;

}  // namespace

double dot(const AtomVectors& a, const AtomVectors& b) {
    double sum = 0;
    for (std::size_t id = 0; id < a.size(); ++id) sum += dot(a[id], b[id]);
    return sum;
}

double longest(const AtomVectors& field) {
    double square = 0;
    for (const Vec3& vector : field) square = std::max(square, dot(vector, vector));
    return std::sqrt(square);
}

AtomVectors add(AtomVectors a, double factor, const AtomVectors& b) {
    for (std::size_t id = 0; id < a.size(); ++id) a[id] += factor * b[id];
    return a;
}

void InverseHessian::learn(AtomVectors move, AtomVectors change) {
    const double curvature = dot(move, change);
    if (curvature <= 0) {  // the slope is growing steeper, so longer moves are in order
        initial_scale_ *= 2;
        return;
    }
    initial_scale_ = curvature / dot(change, change);
    history_.push_front({std::move(move), std::move(change), curvature});
    if (history_.size() > most_correction_pairs) history_.pop_back();
}

AtomVectors InverseHessian::times(AtomVectors forces) const {
    AtomVectors result = std::move(forces);
    std::vector<double> weights(history_.size());
    for (std::size_t k = 0; k < history_.size(); ++k) {
        weights[k] = dot(history_[k].move, result) / history_[k].curvature;
        result = add(std::move(result), -weights[k], history_[k].change);
    }
    for (Vec3& vector : result) vector = initial_scale_ * vector;
    for (std::size_t k = history_.size(); k-- > 0;) {
        const double weight = weights[k] - dot(history_[k].change, result) / history_[k].curvature;
        result = add(std::move(result), weight, history_[k].move);
    }
    return result;
}

}  // namespace quadrel::md

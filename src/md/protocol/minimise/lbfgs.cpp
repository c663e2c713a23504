#include "md/protocol/minimise/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace quadrel::md {

namespace {

constexpr std::size_t most_lessons = 8;

}  // namespace

double dot(const Field& a, const Field& b) {
    double sum = 0;
    for (std::size_t id = 0; id < a.size(); ++id) sum += dot(a[id], b[id]);
    return sum;
}

double longest(const Field& field) {
    double square = 0;
    for (const Vec3& vector : field) square = std::max(square, dot(vector, vector));
    return std::sqrt(square);
}

Field add(Field a, double factor, const Field& b) {
    for (std::size_t id = 0; id < a.size(); ++id) a[id] += factor * b[id];
    return a;
}

void InverseHessian::learn(Field move, Field change) {
    const double curvature = dot(move, change);
    if (curvature <= 0) {  // the slope is growing steeper, so longer moves are in order
        compliance_ *= 2;
        return;
    }
    compliance_ = curvature / dot(change, change);
    history_.push_front({std::move(move), std::move(change), curvature});
    if (history_.size() > most_lessons) history_.pop_back();
}

Field InverseHessian::times(Field forces) const {
    Field result = std::move(forces);
    std::vector<double> weights(history_.size());
    for (std::size_t k = 0; k < history_.size(); ++k) {
        weights[k] = dot(history_[k].move, result) / history_[k].curvature;
        result = add(std::move(result), -weights[k], history_[k].change);
    }
    for (Vec3& vector : result) vector = compliance_ * vector;
    for (std::size_t k = history_.size(); k-- > 0;) {
        const double weight = weights[k] - dot(history_[k].change, result) / history_[k].curvature;
        result = add(std::move(result), weight, history_[k].move);
    }
    return result;
}

}  // namespace quadrel::md

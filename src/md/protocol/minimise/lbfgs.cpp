#include "md/protocol/minimise/lbfgs.hpp"

#include <utility>
#include <vector>

namespace quadrel::md {

namespace {

constexpr std::size_t most_correction_pairs = 8;

}  // namespace

void InverseHessian::learn(AtomVectors move, AtomVectors change) {
    const double curvature = space_->dot(move, change);
    if (curvature <= 0) {  // the slope is growing steeper, so longer moves are in order
        initial_scale_ *= 2;
        return;
    }
    initial_scale_ = curvature / space_->dot(change, change);
    history_.push_front({std::move(move), std::move(change), curvature});
    if (history_.size() > most_correction_pairs) history_.pop_back();
}

AtomVectors InverseHessian::times(const AtomVectors& forces) const {
    AtomVectors result = forces;
    std::vector<double> weights(history_.size());
    for (std::size_t k = 0; k < history_.size(); ++k) {
        weights[k] = space_->dot(history_[k].move, result) / history_[k].curvature;
        result = space_->combine(1, result, -weights[k], history_[k].change);
    }
    result = space_->scaled(initial_scale_, result);
    for (std::size_t k = history_.size(); k-- > 0;) {
        const double weight = weights[k] - space_->dot(history_[k].change, result) / history_[k].curvature;
        result = space_->combine(1, result, weight, history_[k].move);
    }
    return result;
}

}  // namespace quadrel::md

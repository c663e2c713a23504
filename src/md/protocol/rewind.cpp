#include "md/protocol/rewind.hpp"

#include <algorithm>

namespace quadrel::md {

Rewind::Rewind(Stepper& stepper) : stepper_(stepper) {
    remember();
}

void Rewind::keep_up() {
    constexpr double most_share_of_time = 0.005;
    const bool replaces_none_in_reach = stepper_.step() - states_.back().engine.step() >= steps_in_reach;
    if (changes_.size() >= most_changes ||
        (replaces_none_in_reach && cost_ < most_share_of_time * since_last_.seconds()))
        remember();
}

void Rewind::remember() {
    if (states_.size() == 2) states_.pop_front();
    const Stopwatch clock;
    states_.push_back(stepper_.save());
    std::erase_if(changes_, [&](const auto& change) { return change.first < states_.front().engine.step(); });
    cost_ = clock.seconds();
    since_last_ = {};
}

void Rewind::intervene(std::function<void(Stepper&)> change) {
    changes_.emplace_back(stepper_.step(), std::move(change)).second(stepper_);
}

void Rewind::go_to(std::int64_t step) {
    stepper_.restore(states_.back().engine.step() <= step ? states_.back() : states_.front());
    for (const auto& [at, change] : changes_) {
        if (at < stepper_.step()) continue;
        stepper_.advance(at - stepper_.step());
        change(stepper_);
    }
    stepper_.advance(std::max<std::int64_t>(0, step - stepper_.step()));
}

}  // namespace quadrel::md

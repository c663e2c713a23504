#include "md/protocol/rewind.hpp"

#include <algorithm>

namespace quadrel::md {

Rewind::Rewind(Stepper& stepper) : stepper_(stepper) {
    remember();
}

void Rewind::keep_up() {
    constexpr double most_share_of_time = 0.005;
    const bool replaces_none_in_reach = stepper_.step() - states_.back().engine.state.step >= steps_in_reach;
    if (replaces_none_in_reach && cost_ < most_share_of_time * since_last_.seconds()) remember();
}

void Rewind::remember() {
    if (states_.size() == 2) states_.pop_front();
    const Stopwatch clock;
    states_.push_back(stepper_.keep());
    cost_ = clock.seconds();
    since_last_ = {};
}

void Rewind::go_to(std::int64_t step) {
    stepper_.restore(states_.back().engine.state.step <= step ? states_.back() : states_.front());
    stepper_.advance(std::max<std::int64_t>(0, step - stepper_.step()));
}

}  // namespace quadrel::md

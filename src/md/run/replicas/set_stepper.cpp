#include "md/run/replicas/set_stepper.hpp"

#include "md/run/replicas/exchange.hpp"
#include "md/run/workers.hpp"

namespace quadrel::md {
namespace {

comm::Communicator& only_rank(const RunSpec& first) {
    if (!all_ranks().is_alone()) first.replicas->place.fail("only `run` deals replicas out to several ranks; use one");
    return all_ranks();
}

}  // namespace

SetStepper::SetStepper(const RunSpec& first, const ReplicaSet::Reader& read, const Options& options, bool profiles)
    : set_(first, read, options, only_rank(first), profiles), steppers_(set_.size()), record_(set_.size()) {
    set_.load_each([&](std::size_t index) {
        steppers_[index].emplace(set_.platform(index).start(set_.spec(index), set_.options(index)));
        set_.spec(index).state = {};  // the engine has it now
    });
}

void SetStepper::for_each(const std::function<void(std::size_t, Stepper&)>& job) {
    set_.for_each([&](std::size_t index) { job(index, *steppers_[index]); });
}

void SetStepper::advance(std::int64_t steps) {
    const std::int64_t target = steppers_.front()->step_after(steps);
    const RoundAccess access{[&](std::size_t index) -> Stepper& { return *steppers_[index]; },
                             [&](std::size_t index, const auto& change) { change(*steppers_[index]); }};
    do {
        if (step() < target && step() > 0 && next_round(set_.plan(), step() - 1) == step()) {
            for_each([](std::size_t /*index*/, Stepper& stepper) { stepper.begin(); });
            if (is_round_of(set_.plan().shared_hill_every, step())) share_hills(set_, access);
            if (is_round_of(set_.plan().exchange_every, step())) exchange_replicas(set_, access, record_);
        }
        const std::int64_t stop = std::min(target, next_round(set_.plan(), step()));
        for_each([&](std::size_t /*index*/, Stepper& stepper) { stepper.advance(stop - stepper.step()); });
    } while (step() < target);
}

}  // namespace quadrel::md

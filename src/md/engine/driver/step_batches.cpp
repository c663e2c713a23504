// Queues steps on the device without knowing when the neighbour lists will go stale or an updater will act, so that the
// host need not wait for each step.
//
// A step attempt is the launches that take one step, or with collisions perhaps only part of one. A step batch is some
// attempts, a rebuild, and a loop for the updaters that measure. It is recorded once (as a graph, on CUDA) and queued
// many times. Attempts do nothing while the steps wait for a rebuild or an updater, and the rest does nothing unless
// they do. So the length of a batch changes the time that is wasted on idle launches, and never the trajectory. The
// length is kept a little above the number of attempts that the lists have lately lasted.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "md/engine/driver/step_loop.hpp"

namespace quadrel::md {
namespace {

constexpr double longest_batch = 64;  ///< in step attempts
constexpr double batches_remembered = 200;

class StepBatches final : public StepLoop {
public:
    StepBatches(EngineParts& parts, Layout& layout) : parts_(parts), layout_(layout), launches_(parts, layout) {}

    void go_on() override {
        const kernels::StepControl before = parts_.control;
        queue(before.target_step - parts_.step());
        parts_.read_control();
        learn(before, parts_.control);
    }

    void forget() override { recorded_.clear(); }

private:
    /// How many attempts there are for each launch of the updaters of velocities, where those run in sequence with the
    /// attempts. With a spacing of k and an interval of n, a step has 2 / k idle launches of the updaters, and waits
    /// through (k - 1) / 2n idle attempts. The sum is least at k = 2 sqrt(n), if an attempt is one launch.
    [[nodiscard]] std::int64_t update_spacing(std::int64_t interval) const {
        return parts_.drifts_apart ? 1 : std::min<std::int64_t>(interval, std::llround(2 * std::sqrt(interval)));
    }

    /// The interval of the updaters of velocities, if the steps wait for them.
    [[nodiscard]] std::optional<std::int64_t> awaited_interval() const {
        return parts_.updates_beside ? std::nullopt : parts_.updaters.interval(Updater::Needs::velocities);
    }

    [[nodiscard]] std::function<void()> record(std::int64_t attempts) const {
        using enum Updater::Needs;
        const Updaters& updaters = parts_.updaters;
        const std::optional<std::int64_t> interval = awaited_interval();
        std::vector<device::Launch> launches;
        for (std::int64_t attempt = 0; attempt < attempts; ++attempt) {
            const std::uint32_t parity = parts_.drifts_apart ? 0 : attempt % 2;
            if (interval && attempt > 0 && attempt % update_spacing(*interval) == 0)
                launches.push_back(updaters.launch(velocities, parity));
            launches.push_back(launches_.attempt(parity));
        }

        // The anchors follow from the velocities, so an update of those must always come before the rebuild.
        launches.insert(launches.end(), {updaters.launch(velocities), layout_.rebuild()});
        if (!updaters.interval(measurement)) return parts_.device.record(std::move(launches));
        launches.push_back(updaters.ask_for_measurement());
        return parts_.device.record_with_loop(
            std::move(launches), updaters.flag(),
            {launches_.measured_update(), layout_.rebuild(), updaters.ask_for_measurement()});
    }

    /// Queues batches that are likely to take `steps` steps, or a share of them if they are many. For zero steps it
    /// queues only the end of a batch.
    void queue(std::int64_t steps) {
        const double attempts_per_step = attempts_seen_ / std::max(1.0, steps_seen_);
        const double attempts = static_cast<double>(steps) * attempts_per_step;

        // `list_life` is the mean number of attempts between rebuilds. A batch that ends before the lists go stale
        // costs a further batch that is mostly idle, so err on the long side. No batch gets past an updater that
        // measures.
        const double list_life = std::max(1.0, attempts_seen_ / rebuilds_seen_);
        double longest = longest_batch;
        if (const std::optional<std::int64_t> interval = parts_.updaters.interval(Updater::Needs::measurement))
            longest = std::min(longest, static_cast<double>(*interval) * attempts_per_step);
        const double wanted = std::min({1.1 * list_life + 0.3, longest, attempts});

        // After a batch the clock must be back in its first counter.
        const double multiple = parts_.drifts_apart ? 1 : 2;
        const std::int64_t length = std::llround(multiple * std::ceil(wanted / multiple));
        std::function<void()>& batch = recorded_[length];
        if (!batch) batch = record(length);

        // While the estimate of `list_life` rests on few batches, queue only a few before the host looks again.
        const double needed = std::ceil(attempts / std::min(list_life, longest));
        const double most = 4 * rebuilds_seen_ + attempts_seen_ / longest;
        for (int queued = 0; queued < static_cast<int>(std::clamp(needed, 1.0, most)); ++queued) batch();
    }

    /// Updates the estimates with what the queued batches did.
    void learn(const kernels::StepControl& before, const kernels::StepControl& after) {
        const EventCounts done = events_between(before, after, parts_.drifts_apart);
        steps_seen_ += static_cast<double>(done.steps);
        attempts_seen_ += static_cast<double>(done.attempts);
        if (const std::optional<std::int64_t> interval = awaited_interval()) {  // the attempts that waited idly
            attempts_seen_ += static_cast<double>(done.steps) * static_cast<double>(update_spacing(*interval) - 1) /
                              (2 * static_cast<double>(*interval));
        }

        // A barostat's trial scales the box once or twice, with a rebuild each time, but on average it cuts short only
        // half of one list's life. So a scaling counts as a third of a rebuild.
        const double scalings = after.box_changes - before.box_changes;
        rebuilds_seen_ += std::max(0.0, static_cast<double>(done.rebuilds) - 2 * scalings / 3);

        const double fading =
            std::min(1.0, batches_remembered / std::max(rebuilds_seen_, attempts_seen_ / longest_batch));
        steps_seen_ *= fading;
        attempts_seen_ *= fading;
        rebuilds_seen_ = std::max(1.0, rebuilds_seen_ * fading);
    }

    EngineParts& parts_;
    const Layout& layout_;
    StepLaunches launches_;
    std::map<std::int64_t, std::function<void()>> recorded_;  ///< by the number of attempts

    // Running totals in which old batches fade, so that their ratios follow the run. The first values are a guess.
    double steps_seen_ = 8;
    double attempts_seen_ = 8;
    double rebuilds_seen_ = 1;
};

}  // namespace

std::unique_ptr<StepLoop> make_step_batches(EngineParts& parts, Layout& layout) {
    return std::make_unique<StepBatches>(parts, layout);
}

}  // namespace quadrel::md

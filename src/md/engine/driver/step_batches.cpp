// Queues steps on the device without knowing when the neighbour lists will go stale or an updater will act, so that the
// host need not wait for each step.
//
// A step attempt is the launches that take one step, or with collisions perhaps only part of one. A step batch is some
// attempts and then a rebuild. Attempts do nothing while the steps wait for a rebuild or an updater, and a rebuild does
// nothing while the lists are valid. So the length of a batch changes the time that is wasted on idle launches, and
// never the trajectory. BatchLength chooses it.
//
// A device that runs loops by itself repeats the batch up to the next step at which an updater takes a sample or needs
// a measurement, and then does that in a further loop. The host queues one pass through those loops for each such step.
// For any other device the host guesses how many batches are needed, and waits at each of those steps.

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "md/engine/core/housekeeping.kernel.h"
#include "md/engine/driver/batch_length.hpp"
#include "md/engine/driver/step_loop.hpp"

namespace quadrel::md {
namespace {

constexpr double longest_batch = kernels::LONGEST_BATCH;  ///< in step attempts
constexpr double batches_remembered = 200;

// Replicas whose launches are stacked share one graph, which is recorded anew whenever one of them has outgrown its
// lists or its plan. That takes time in proportion to the attempts of all replicas together, so for molecules, whose
// attempts have many launches, those are limited. Many replicas fill the device, and a short batch then costs nothing.
constexpr double most_stacked_attempts = 256;
constexpr double shortest_stacked_batch = 4;

// A replica that has outgrown its lists waits for the host while the others go on, and has to catch up by itself
// later. So while that happens, the host looks after about this many steps.
constexpr double steps_between_overflows = 500;

class StepBatches final : public StepLoop {
public:
    StepBatches(EngineParts& parts, Layout& layout)
        : parts_(parts), layout_(layout), launches_(parts, layout), flag_(parts.device.allocate<std::uint32_t>(1)) {}

    void go_on() override {
        const kernels::StepControl before = parts_.control;
        if (is_stacked() && before.target_step == parts_.step() && before.stale_step <= parts_.step()) {
            // Only some replicas may need this rebuild, as after an exchange, and each choice of them would take a
            // graph of its own.
            parts_.device.run(layout_.rebuild());
        } else if (parts_.device.runs_loops()) {
            queue_loops();
        } else if (kernels::wants_observation(&before, observing())) {
            parts_.device.run(parts_.updaters.launch(positions));
        } else if (kernels::wants_measurement(&before, measuring())) {
            parts_.device.run(measured_update());
        } else {
            queue_batches();
        }
        parts_.read_control();
        learn(before, parts_.control);
        has_overflowed_ = kernels::has_overflowed(&parts_.control);
    }

    void forget() override { recorded_.clear(); }

private:
    using enum Updater::Needs;

    [[nodiscard]] std::uint32_t measuring() const { return parts_.updaters.mask_of(measurement); }
    [[nodiscard]] std::uint32_t observing() const { return parts_.updaters.mask_of(positions); }

    [[nodiscard]] bool is_stacked() const { return parts_.device.traits().layers > 1; }
    [[nodiscard]] bool has_costly_graph() const { return is_stacked() && !parts_.is_fused; }

    /// The most attempts in a batch.
    [[nodiscard]] double length_limit() const {
        const double share = std::floor(most_stacked_attempts / static_cast<double>(parts_.device.traits().layers));
        return has_costly_graph() ? std::clamp(share, shortest_stacked_batch, longest_batch) : longest_batch;
    }

    /// How many attempts there are for each launch of the updaters of velocities, where those run in sequence with the
    /// attempts. If the spacing is a short interval itself, the steps fall in with it after one wait, until the next
    /// rebuild. Otherwise, with a spacing of k and an interval of n, a step has 2 / k idle launches of the updaters,
    /// and waits through (k - 1) / 2n idle attempts. That alone is least at k = 2 sqrt(n), but a long wait may also
    /// cost a further batch.
    [[nodiscard]] std::int64_t update_spacing(std::int64_t interval) const {
        constexpr std::int64_t longest_in_phase = 10;
        if (parts_.drifts_apart) return 1;
        return interval <= longest_in_phase ? interval : std::llround(1.4 * std::sqrt(interval));
    }

    /// Whether the steps wait for the updaters of velocities, and these act so seldom that they can do so where the
    /// batches stop for a measurement anyway.
    [[nodiscard]] bool stops_for_velocities() const {
        const std::optional<std::int64_t> own = parts_.updaters.interval(velocities);
        const std::optional<std::int64_t> measured = parts_.updaters.interval(measurement);
        return !parts_.updates_beside && own && measured && *own % *measured == 0;
    }

    /// The updaters at whose steps the batches stop.
    [[nodiscard]] std::uint32_t stopping() const {
        return measuring() | observing() | (stops_for_velocities() ? parts_.updaters.mask_of(velocities) : 0);
    }

    /// The interval of the updaters of velocities, if they run in sequence with a batch's attempts.
    [[nodiscard]] std::optional<std::int64_t> awaited_interval() const {
        return parts_.updates_beside || stops_for_velocities() ? std::nullopt : parts_.updaters.interval(velocities);
    }

    [[nodiscard]] device::Launch batch(std::int64_t attempts) const {
        const std::optional<std::int64_t> interval = awaited_interval();
        const std::int64_t spacing = interval ? update_spacing(*interval) : 1;

        // The updaters stand in the middle of their spans of attempts, so that a batch does not end long after the
        // last.
        std::vector<device::Launch> launches;
        for (std::int64_t attempt = 0; attempt < attempts; ++attempt) {
            const std::uint32_t parity = parts_.drifts_apart ? 0 : attempt % 2;
            if (interval && attempt % spacing == std::min(spacing / 2, attempts - 1))
                launches.push_back(parts_.updaters.launch(velocities, parity));
            launches.push_back(launches_.attempt(parity));
        }
        if (attempts % 2 != 0 && !parts_.drifts_apart) launches.push_back(on_clock(QUADREL_KERNEL(even_out_clock)));
        launches.push_back(layout_.rebuild());
        return device::in_sequence(std::move(launches));
    }

    [[nodiscard]] device::Launch measured_update() const {
        return device::in_sequence(
            {launches_.measured_update(), parts_.updaters.may_scale_box() ? layout_.rebuild() : device::Launch{}});
    }

    [[nodiscard]] device::Launch on_clock(auto kernel, const auto&... rest) const {
        return parts_.atoms.housekeeping().bind(kernel, {}, parts_.atoms.control(), rest...);
    }

    [[nodiscard]] std::vector<device::Loop> loops(std::int64_t attempts, std::size_t batches) const {
        const device::Launch ask_for_steps = on_clock(QUADREL_KERNEL(ask_for_steps), stopping(), flag_);
        std::vector body(batches, batch(attempts));
        body.push_back(ask_for_steps);
        std::vector<device::Loop> all{{ask_for_steps, flag_, device::in_sequence(std::move(body))}};
        const auto add_loop = [&](const device::Launch& ask, const device::Launch& work) {
            all.push_back({ask, flag_, device::in_sequence({work, ask})});
        };

        // The last step may have left an update of the velocities that no later attempt has done.
        all.push_back({parts_.updaters.launch(velocities)});
        if (observing() != 0)
            add_loop(on_clock(QUADREL_KERNEL(ask_for_observation), observing(), flag_),
                     parts_.updaters.launch(positions));
        if (measuring() != 0)
            add_loop(on_clock(QUADREL_KERNEL(ask_for_measurement), measuring(), flag_), measured_update());
        return all;
    }

    [[nodiscard]] double attempts_for(std::int64_t steps) const {
        return static_cast<double>(steps) * attempts_seen_ / std::max(1.0, steps_seen_);
    }

    /// The attempts for `steps` steps, or for the interval of an updater that stops the batches if that is shorter.
    [[nodiscard]] double attempts_without_stop(std::int64_t steps) const {
        return attempts_for(std::min({steps, parts_.updaters.interval(measurement).value_or(steps),
                                      parts_.updaters.interval(positions).value_or(steps)}));
    }

    /// The mean number of attempts between rebuilds.
    [[nodiscard]] double list_life() const { return std::max(1.0, attempts_seen_ / rebuilds_seen_); }

    /// The attempts that are queued for each one with work, since some wait idly for an updater of velocities.
    [[nodiscard]] double stretch() const {
        const std::optional<std::int64_t> interval = awaited_interval();
        if (!interval) return 1;
        return 1 + static_cast<double>(update_spacing(*interval) - 1) / (2 * static_cast<double>(*interval));
    }

    /// The length of a batch, if there are `steps` to take. While few rebuilds have been seen, it stays near the mean
    /// life. The costs count the launches that an attempt has in sequence. With collisions they are about nine, but an
    /// iteration of the loop adds to the cost of each batch: on an H200, a cost of 4 in place of 8 takes 0.4 us off a
    /// step.
    [[nodiscard]] std::int64_t length_for(std::int64_t steps) const {
        const double attempt = parts_.drifts_apart ? 4 : parts_.is_fused ? 1 : 8;
        const double most = std::min({1.5 * list_life() + 1, length_limit(), attempts_without_stop(steps)});
        if (most == 0) return 0;
        return batch_length_.best({attempt, 10, parts_.drifts_apart ? 0.0 : 1.0}, stretch(),
                                  std::llround(std::ceil(most)));
    }

    /// How many batches make one iteration of the loop. On an H200 an iteration costs some 10 us. But a stretch of n
    /// batches between two measurements ends with half an iteration of idle ones, at some 25 us each for a fused step.
    /// The sum is least with about sqrt(n), and a power of two keeps the number of graphs down. For molecules two
    /// are faster than one or four. A batch with collisions is too long to notice.
    [[nodiscard]] std::size_t batches_in_iteration(std::int64_t steps) const {
        constexpr double most = 8;
        if (parts_.drifts_apart || has_costly_graph()) return 1;
        const double batches = attempts_without_stop(steps) / std::min(list_life(), longest_batch);
        if (!parts_.is_fused) return batches < 4 ? 1 : 2;
        return std::bit_floor(static_cast<std::size_t>(std::clamp(std::sqrt(batches), 1.0, most)));
    }

    /// While the estimate of `list_life` rests on few batches, only a few are queued before the host looks again.
    [[nodiscard]] double most_batches() const { return 4 * rebuilds_seen_ + attempts_seen_ / longest_batch; }

    /// How many of `steps` steps to take before the host looks again.
    [[nodiscard]] std::int64_t steps_to_look(std::int64_t steps) const {
        const double known = most_batches() * std::min(list_life(), longest_batch) / attempts_for(1);
        return std::llround(std::ceil(std::min({static_cast<double>(steps), known, trusted_steps_})));
    }

    /// The passes through the loops that `steps` steps take: one for each stop, and one for any steps after the last.
    [[nodiscard]] std::size_t passes_for(std::int64_t steps) const {
        const std::int64_t end = parts_.step() + steps;
        const std::vector<std::int64_t> stops =
            parts_.updaters.next_steps(stopping(), parts_.control, end, Sampler::capacity);
        const bool ends_at_stop = stops.size() == Sampler::capacity || (!stops.empty() && stops.back() == end);
        return stops.size() + (ends_at_stop ? 0 : 1);
    }

    /// Replicas that share their launches come to one choice of what to queue, so that one graph serves them all. This
    /// returns the means of their guesses. For zero steps, not all of them need be asking.
    template <class Guesses>
    [[nodiscard]] Guesses agreed(Guesses guesses, std::int64_t steps) const {
        if (steps > 0) parts_.device.agree_on({reinterpret_cast<double*>(&guesses), sizeof guesses / sizeof(double)});
        return guesses;
    }

    /// A replica may need fewer passes than were agreed on. The rest then find nothing to do.
    void queue_loops() {
        struct Guesses {
            double length;     ///< of a batch
            double batches;    ///< in an iteration of the loop
            double steps;      ///< before the host looks again
            double passes;     ///< through the loops, likewise
            double overflows;  ///< 1 if the lists had overflowed when the host last looked
        };
        kernels::StepControl& control = parts_.control;
        const std::int64_t steps = control.target_step - parts_.step();
        const std::int64_t own_steps = steps_to_look(steps);
        const Guesses mean = agreed(Guesses{.length = static_cast<double>(length_for(steps)),
                                            .batches = static_cast<double>(batches_in_iteration(steps)),
                                            .steps = static_cast<double>(own_steps),
                                            .passes = static_cast<double>(passes_for(own_steps)),
                                            .overflows = has_overflowed_ ? 1.0 : 0.0},
                                    steps);
        if (steps > 0 && is_stacked())
            trusted_steps_ = mean.overflows > 0 ? steps_between_overflows : 1.5 * trusted_steps_;

        const auto passes = static_cast<std::size_t>(std::ceil(mean.passes));
        control.pause_step = parts_.step() + std::min<std::int64_t>(steps, std::llround(std::ceil(mean.steps)));
        const std::vector<std::int64_t> stops =
            parts_.updaters.next_steps(stopping(), control, control.pause_step, passes);
        if (stops.size() == passes) control.pause_step = stops.back();
        parts_.write_control();

        const std::int64_t length = std::llround(mean.length);
        const std::size_t batches = std::bit_floor<std::size_t>(std::llround(mean.batches));
        std::function<void()>& queue = recorded_[{length, batches}];
        if (!queue) queue = parts_.device.record_loops(loops(length, batches));
        for (std::size_t pass = 0; pass < passes; ++pass) queue();
    }

    /// Queues batches that are likely to get to the target or the next measurement, or a share of them if they are
    /// many. For zero steps it queues only a rebuild.
    void queue_batches() {
        struct Guesses {
            double length;   ///< of a batch
            double batches;  ///< before the host looks again
        };
        const kernels::StepControl& control = parts_.control;
        const std::vector<std::int64_t> stop = parts_.updaters.next_steps(stopping(), control, control.target_step, 1);
        const std::int64_t steps = (stop.empty() ? control.target_step : stop.front()) - parts_.step();
        const double needed = std::ceil(attempts_for(steps) / std::min(list_life(), length_limit()));
        const Guesses mean = agreed(Guesses{.length = static_cast<double>(length_for(steps)),
                                            .batches = std::clamp(needed, 1.0, most_batches())},
                                    steps);

        const std::int64_t length = std::llround(mean.length);
        std::function<void()>& queue = recorded_[{length, 0}];
        if (!queue) queue = parts_.device.record({batch(length)});
        for (auto count = std::llround(mean.batches); count > 0; --count) queue();
        parts_.device.run(parts_.updaters.launch(velocities));
    }

    /// Updates the estimates with what the queued batches did.
    void learn(const kernels::StepControl& before, const kernels::StepControl& after) {
        const EventCounts done = events_between(before, after, parts_.drifts_apart);
        steps_seen_ += static_cast<double>(done.steps);
        attempts_seen_ += stretch() * static_cast<double>(done.attempts);
        rebuilds_seen_ += static_cast<double>(done.rebuilds);
        batch_length_.learn(before, after);

        const double fading =
            std::min(1.0, batches_remembered / std::max(rebuilds_seen_, attempts_seen_ / longest_batch));
        steps_seen_ *= fading;
        attempts_seen_ *= fading;
        rebuilds_seen_ = std::max(1.0, rebuilds_seen_ * fading);
    }

    EngineParts& parts_;
    const Layout& layout_;
    StepLaunches launches_;
    device::Buffer<std::uint32_t> flag_;  ///< of the loops

    /// By the attempts in a batch, and the batches in an iteration of the loop, which are 0 for a batch with no loop.
    std::map<std::pair<std::int64_t, std::size_t>, std::function<void()>> recorded_;

    BatchLength batch_length_;

    bool has_overflowed_ = false;  ///< when the host last looked

    /// The steps for which no replica's lists are expected to overflow. It grows each time that none do.
    double trusted_steps_ = std::numeric_limits<double>::infinity();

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

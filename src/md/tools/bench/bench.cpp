#include "quadrel/bench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "device/profile/profiler.hpp"
#include "md/output/summary.hpp"
#include "md/protocol/pacer.hpp"
#include "md/run/platform.hpp"
#include "md/run/workers.hpp"

namespace quadrel {

namespace {

constexpr std::int64_t warm_up_steps = 500;
constexpr int block_count = 3;
constexpr double least_block_seconds = 1;

/// Lists are rebuilt about every ten steps, and a block has to hold its fair share of that, however slow a step is.
constexpr std::int64_t least_block_steps = 100;

TimedBlock time_block(md::Stepper& stepper, md::Pacer& pacer) {
    const std::int64_t first_step = stepper.step();
    const Stopwatch clock;
    TimedBlock block;
    while (block.seconds < least_block_seconds || block.steps < least_block_steps) {
        pacer.advance_towards(md::never);
        block = {stepper.step() - first_step, clock.seconds()};
    }
    return block;
}

double median_us_per_step(std::vector<TimedBlock> blocks) {
    std::sort(blocks.begin(), blocks.end(), [](auto a, auto b) { return a.us_per_step() < b.us_per_step(); });
    return blocks[blocks.size() / 2].us_per_step();
}

StepTraffic traffic_since(const comm::Traffic& before, std::int64_t steps) {
    const auto mean = [&](auto member) {
        return static_cast<double>(md::all_ranks().traffic().*member - before.*member) / static_cast<double>(steps);
    };
    using comm::Traffic;
    return {mean(&Traffic::bytes), mean(&Traffic::messages), mean(&Traffic::collective_bytes),
            mean(&Traffic::collectives)};
}

/// Its last stage is the one to time, and has no end.
md::RunSpec read_endless_run(const std::string& subject, const Options& options) {
    md::RunSpec spec = md::read_on_all_ranks(md::Reading::bench_subject, subject, {.assignments = options.assignments});
    const auto timed = std::ranges::find_if(spec.stages, [](const md::Stage& stage) { return !stage.minimize; });
    if (timed == spec.stages.end()) throw InputError(fmt::format("{}: there is no [[stage]] to time", subject));
    timed->steps = md::never - 1;
    spec.stages.erase(timed + 1, spec.stages.end());
    return spec;
}

void warm_up(md::Stepper& stepper, md::Pacer& pacer) {
    stepper.begin();
    while (stepper.step() < warm_up_steps) pacer.advance_towards(warm_up_steps);
}

}  // namespace

Profile profile_bench(const std::string& subject, const Options& options) {
    const md::RunSpec spec = read_endless_run(subject, options);
    md::Platform platform(spec, options);
    device::Profiler& profiler = platform.start_profiling();
    {  // frees the device before its limits are measured
        md::Stepper stepper = platform.start(spec, {});
        md::Pacer pacer(stepper);
        tell(options, fmt::format("warming up for {} steps, then profiling a block", warm_up_steps));
        platform.keeping_threads([&] {
            warm_up(stepper, pacer);
            profiler.start_over();
            time_block(stepper, pacer);
        });
    }
    return profiler.report("step");
}

Benchmark bench(const std::string& subject, const Options& options) {
    const md::RunSpec spec = read_endless_run(subject, options);
    const md::Platform platform(spec, options);
    md::Stepper stepper = platform.start(spec, options);
    md::Pacer pacer(stepper);
    tell(options, fmt::format("warming up for {} steps, then timing {} blocks", warm_up_steps, block_count));
    platform.keeping_threads([&] { warm_up(stepper, pacer); });
    std::vector<TimedBlock> blocks(block_count);
    const comm::Traffic before = md::all_ranks().traffic();
    platform.keeping_threads([&] { std::ranges::generate(blocks, [&] { return time_block(stepper, pacer); }); });
    const StepTraffic traffic = traffic_since(before, stepper.step() - warm_up_steps);
    stepper.thermo();  // throws if the system has blown up, which would make the times worthless

    const double us_per_step = median_us_per_step(blocks);
    return {platform.device_name(),
            platform.device_description(),
            platform.precision_name(),
            spec.system.size(),
            blocks,
            us_per_step,
            md::ns_per_day(spec.system.units, spec.stages.back().dynamics.dt, 1e-6 * us_per_step),
            md::all_ranks().size(),
            traffic};
}

}  // namespace quadrel

#include "device/profile/rig.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/stopwatch.hpp"
#include "quadrel/error.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> profile_kernels();
}

namespace quadrel::device {

Timing time_batches(const std::function<void()>& work, const std::function<void()>& wait) {
    const auto time_batch = [&](std::size_t calls) {
        const Stopwatch clock;
        for (std::size_t call = 0; call < calls; ++call) work();
        wait();
        return clock.seconds();
    };
    constexpr double least_seconds = 3e-3;  // a wait costs about 10 us
    time_batch(1);
    std::size_t calls = 1;
    while (time_batch(calls) < least_seconds) calls *= 2;

    std::array<double, 7> samples{};
    for (double& sample : samples) sample = time_batch(calls) / static_cast<double>(calls);
    std::ranges::sort(samples);
    return {samples[3], (samples[5] - samples[1]) / (2 * samples[3])};
}

Source with_rig(Source source) {
    for (const SourceFile& file : embedded::profile_kernels()) source.files.push_back(file);
    source.defines.emplace("DOUBLE_PRECISION", 0);
    return source;
}

Rig::Rig(Device& device)
    : device_(device),
      program_(device.compile(with_rig({"device/profile/rig.kernel.h", {}, {}}))),
      large_bytes_(
          std::bit_floor(std::min(std::size_t{1} << (device.traits().is_gpu ? 30 : 26), device.free_bytes() / 8))) {
    if (!device.traits().is_gpu) return;
    const WordBuffer words = device.allocate<std::uint32_t>(large_bytes_ / 16);
    for (const Stopwatch clock; clock.seconds() < 0.1; device.finish())
        fill(words, true);  // raises an idle GPU's clocks
}

Shape Rig::filling(std::size_t local_bytes) const {
    return {8 * device_.traits().compute_units - 1, group_size, local_bytes};
}

std::uint32_t Rig::repeats(std::uint32_t on_gpu) const {
    return device_.traits().is_gpu ? on_gpu : on_gpu / 16;
}

void Rig::fill(const WordBuffer& words, bool with_pattern) const {
    device_.run(program_->bind(QUADREL_KERNEL(fill_words), device_.shape_for_items(words.size()), words,
                               static_cast<std::uint32_t>(words.size()), with_pattern ? 1 : 0));
}

Rig::WordBuffer Rig::make_input(std::size_t words) const {
    WordBuffer input = device_.allocate<std::uint32_t>(words);
    fill(input, true);
    return input;
}

Rig::WordBuffer Rig::make_output(const Shape& shape) const {
    return device_.allocate<std::uint32_t>(shape.groups * shape.group_size);
}

Launch Rig::empty_launch() const {
    return program_->bind(QUADREL_KERNEL(do_nothing), {1, 1}, 0U);
}

Timing Rig::time(const std::function<void()>& work) const {
    return time_batches(work, [this] { device_.finish(); });
}

Timing Rig::time(const Launch& launch) const {
    return time([&] { device_.run(launch); });
}

void Rig::check(const Launch& launch, const WordBuffer& output, const Expectation& expected) const {
    constexpr std::uint32_t sample_count = 256;
    const auto words = static_cast<std::uint32_t>(output.size());
    const WordBuffer samples = device_.allocate<std::uint32_t>(sample_count);
    fill(output, false);
    device_.run(launch);
    device_.run(program_->bind(QUADREL_KERNEL(take_samples), device_.shape_for_items(sample_count), output, words,
                               samples, sample_count));
    const std::vector<std::uint32_t> found = samples.read();
    for (std::uint32_t sample = 0; sample < sample_count; ++sample) {
        if (found[sample] != expected(kernels::sampled_word(sample, words))) report_wrong(launch.name);
    }
}

Timing Rig::check_and_time(const Launch& launch, const WordBuffer& output, const Expectation& expected) const {
    check(launch, output, expected);
    return time(launch);
}

void Rig::report_wrong(const char* kernel) const {
    throw RunError(
        fmt::format("the kernel {} gave a wrong result on {}, so its time would mean nothing", kernel, device_.name()));
}

}  // namespace quadrel::device

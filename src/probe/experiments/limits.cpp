#include <bit>
#include <numeric>
#include <span>

#include "base/memory.hpp"
#include "probe/experiments/chase.kernel.h"
#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {
namespace {

using device::Rig;

/// In ns, for a chain through so many bytes.
Figure latency(const Rig& rig, device::Program& program, std::size_t bytes, bool in_shared) {
    const std::uint32_t bits = std::countr_zero(bytes / 4 / kernels::WORDS_IN_LINE);
    const std::uint32_t hops = rig.repeats(1 << 16) + 1;  // odd, so that it does not end where it began
    const Rig::WordBuffer words = rig.device().allocate<std::uint32_t>(bytes / 4);
    const Rig::WordBuffer progress = rig.device().allocate<std::uint32_t>(2);
    rig.device().run(program.bind(QUADREL_KERNEL(link_chain), rig.filling(), words, bits));
    const device::Launch launch =
        in_shared ? program.bind(QUADREL_KERNEL(chase_in_shared), {1, 1, bytes}, bits, hops, progress)
                  : program.bind(QUADREL_KERNEL(chase_in_global), {1, 1}, words, bits, hops, progress);
    const auto expected = [&](std::uint32_t word) { return word == 0 ? hops : kernels::word_of_link(hops, bits); };
    return time_in(1e-9, rig.check_and_time(launch, progress, expected), hops);
}

Table memory_levels(const Rig& rig, const device::KernelPeaks& peaks) {
    const auto program = rig.device().compile(kernel_source("experiments/chase.kernel.h"));
    constexpr std::size_t in_l1 = 16 << 10;

    // Half of a large L2 serves each half of the chip. Some drivers tell the size of L1 in its place.
    const std::size_t in_l2 = std::min(
        rig.large_bytes(), std::bit_floor(std::max<std::size_t>(2 << 20, rig.device().traits().cache_bytes / 4)));
    Table table{fmt::format("Reads from sets of {} KiB, {} and {}", in_l1 >> 10, describe_bytes(in_l2),
                            describe_bytes(rig.large_bytes())),
                "memory",
                {{"bandwidth", "GB/s"}, {"latency", "ns"}},
                {{"shared", {billions(peaks.read_local()), latency(rig, *program, in_l1, true)}}}};
    for (const auto& [name, bytes] : {std::pair("L1", in_l1), {"L2", in_l2}, {"device", rig.large_bytes()}}) {
        table.rows.push_back({name, {billions(peaks.read(bytes)), latency(rig, *program, bytes, false)}});
    }
    return table;
}

Table copy_rates(const Rig& rig, const device::KernelPeaks& peaks) {
    Table table{"Copies; on the device, bytes read and written both count",
                "copy",
                {{"rate", "GB/s"}},
                {{"on device", {billions(peaks.copy())}}}};
    const std::size_t bytes = rig.large_bytes() / 16;
    const Rig::WordBuffer on_device = rig.device().allocate<std::uint32_t>(bytes / 4);
    const auto add_both_ways = [&](const std::string& kind, void* on_host) {
        const std::span words(static_cast<std::uint32_t*>(on_host), bytes / 4);
        const auto first = static_cast<std::uint32_t>(table.rows.size());
        std::iota(words.begin(), words.end(), first);
        const device::Timing up = rig.time([&] { on_device.write(words); });
        std::ranges::fill(words, 0);
        const device::Timing down = rig.time([&] { on_device.memory()->read(on_host, bytes); });
        for (std::size_t word = 0; word < words.size(); ++word) {
            if (words[word] != first + word) rig.report_wrong("that copies from the host and back");
        }
        table.rows.push_back({"from " + kind, {billions({1.0 * bytes, up})}});
        table.rows.push_back({"to " + kind, {billions({1.0 * bytes, down})}});
    };
    add_both_ways("pageable", std::vector<std::uint32_t>(bytes / 4).data());
    add_both_ways("pinned", rig.device().allocate_pinned(bytes).get());
    return table;
}

Table launch_costs(const Rig& rig) {
    device::Device& device = rig.device();
    const device::Launch launch = rig.empty_launch();
    const auto launch_and_wait = [&] {
        device.run(launch);
        device.finish();
    };
    constexpr int recorded = 100;
    return {"A kernel that does nothing",
            "launch",
            {{"time", "us"}},
            {{"in a graph", {time_in(1e-6, rig.time(device.record(std::vector(recorded, launch))), recorded)}},
             {"queued", {time_in(1e-6, rig.time(launch))}},
             {"waited for", {time_in(1e-6, rig.time(launch_and_wait))}}}};
}

}  // namespace

Outcome probe_limits(const Rig& rig) {
    const device::KernelPeaks peaks(rig);
    const Table memory = memory_levels(rig, peaks);
    const Figure fp32 = 2 * billions(peaks.arithmetic(false));
    const Figure fp64 = 2 * billions(peaks.arithmetic(true));
    const Table arithmetic{"Multiply-adds, counted as two operations",
                           "type",
                           {{"rate", "GFLOP/s"}},
                           {{"fp32", {fp32}}, {"fp64", {fp64}}}};
    const Table launches = launch_costs(rig);
    const double bandwidth = figure_at(memory, "device", 0).value;
    return {{memory, arithmetic, copy_rates(rig, peaks), launches},
            fmt::format("A kernel's ideal time is the longest of its bytes over {} GB/s, its fp32 operations over {} "
                        "GFLOP/s, its fp64 "
                        "operations over {} GFLOP/s, and {} us for the launch. So memory bounds any kernel with under "
                        "{} fp32 or {} fp64 "
                        "operations for each byte.",
                        rounded(bandwidth, 3), rounded(fp32.value, 3), rounded(fp64.value, 3),
                        rounded(figure_at(launches, "queued", 0).value, 2), rounded(fp32.value / bandwidth, 2),
                        rounded(fp64.value / bandwidth, 2))};
}

}  // namespace quadrel::probe

#include "probe/experiments/atomics.kernel.h"

#include <bit>

#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {

Outcome probe_atomics(const device::Rig& rig) {
    const auto program = rig.device().compile(kernel_source("experiments/atomics.kernel.h"));
    const std::uint32_t items = rig.large_bytes() / 32;
    const std::uint32_t bits = std::countr_zero(items);
    constexpr std::uint32_t most_in_shared = 1024;

    Table table{fmt::format("{} additions, scattered over the counters", with_commas(items)),
                "counters",
                {{"32 bits", "10^9/s"}, {"64 bits", "10^9/s"}, {"32 bits, shared first", "10^9/s"}}};
    for (std::uint64_t wanted = 1; wanted < 32ULL * items; wanted *= 32) {
        const std::uint32_t counters = std::min<std::uint64_t>(wanted, items);
        const auto rate_of = [&](auto kernel, std::uint32_t words_in_counter, std::size_t local_bytes) {
            const auto words = rig.device().allocate<std::uint32_t>(counters * words_in_counter);
            const device::Launch launch = program->bind(kernel, rig.filling(local_bytes), bits, counters - 1, words);
            const auto expected = [&](std::uint32_t word) {
                return word % words_in_counter == 0 ? items / counters : 0;
            };
            return billions({1.0 * items, rig.check_and_time(launch, words, expected)});
        };
        Row row{with_commas(counters),
                {rate_of(QUADREL_KERNEL(count_in_32_bits), 1, 0), rate_of(QUADREL_KERNEL(count_in_64_bits), 2, 0),
                 std::nullopt}};
        if (counters <= most_in_shared)
            row.figures[2] = rate_of(QUADREL_KERNEL(count_in_shared_first), 1, 4 * most_in_shared);
        table.rows.push_back(row);
    }

    const Row best = std::ranges::max(table.rows, {}, [](const Row& row) { return row.figures[0]->value; });
    const Figure& in_shared = figure_at(table, "32", 2);
    const Figure& in_global = figure_at(table, "32", 0);
    return {{table},
            fmt::format("Additions are fastest on {} counters. On one they are {} fast, and on {} {} fast. With 32 "
                        "counters, counting in "
                        "shared memory first is {} fast as not.",
                        best.label, times_as(figure_at(table, "1", 0), *best.figures[0]), table.rows.back().label,
                        times_as(*table.rows.back().figures[0], *best.figures[0]), times_as(in_shared, in_global)),
            is_clearly_more(in_shared, in_global)
                ? " Additions to one line of global memory queue in L2, while each block has a "
                  "shared memory of its own."
                : ""};
}

}  // namespace quadrel::probe

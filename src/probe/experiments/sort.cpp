#include "probe/experiments/sort.kernel.h"

#include <array>

#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {
namespace {

std::uint32_t sorted_key(std::uint32_t place) {
    std::array<std::uint32_t, kernels::KEYS_IN_GROUP> keys{};
    const std::uint32_t rank = place % keys.size();
    for (std::uint32_t key = 0; key < keys.size(); ++key) keys[key] = kernels::pattern_at(place - rank + key);
    std::ranges::nth_element(keys, keys.begin() + rank);
    return keys[rank];
}

}  // namespace

Outcome probe_sort(const device::Rig& rig) {
    const std::array<std::size_t, 2> block_counts{1, rig.filling().groups};
    Table table{fmt::format("Each block sorts {} keys", with_commas(kernels::KEYS_IN_GROUP)),
                "blocks",
                {{"shared", "us"}, {"global", "us"}}};
    for (const std::size_t blocks : block_counts) table.rows.push_back({with_commas(blocks), {}});
    for (const bool in_shared : {true, false}) {
        const auto program =
            rig.device().compile(kernel_source("experiments/sort.kernel.h", {{"IN_SHARED", in_shared}}));
        for (std::size_t row = 0; row < block_counts.size(); ++row) {
            const device::Shape shape{block_counts[row], device::Rig::group_size,
                                      in_shared ? 4U * kernels::KEYS_IN_GROUP : 16U};
            const auto sorted = rig.device().allocate<std::uint32_t>(shape.groups * kernels::KEYS_IN_GROUP);
            const device::Launch launch =
                program->bind(QUADREL_KERNEL(sort_in_groups), shape, rig.make_input(sorted.size()), sorted);
            table.rows[row].figures.emplace_back(time_in(1e-6, rig.check_and_time(launch, sorted, sorted_key)));
        }
    }
    const auto& one = table.rows.front().figures;
    const auto& many = table.rows.back().figures;
    return {{table},
            fmt::format(
                "The sort takes {} long in global memory as in shared memory with one block, and {} long with many.",
                times_as(*one[1], *one[0]), times_as(*many[1], *many[0])),
            is_clearly_more(*many[1], *many[0])
                ? " Each key is read and written 66 times. L1 serves the reads from global memory, "
                  "but each write goes on to L2."
                : ""};
}

}  // namespace quadrel::probe

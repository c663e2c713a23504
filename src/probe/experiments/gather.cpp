#include "probe/experiments/gather.kernel.h"

#include <bit>
#include <cmath>

#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {
namespace {

using device::Rig;

constexpr int reordering_column = kernels::RANDOM_ORDER + 1;

/// Of 2^bits items. Times are in microseconds.
class Gather {
public:
    Gather(const Rig& rig, device::Program& program, std::uint32_t bits)
        : rig_(rig),
          program_(program),
          bits_(bits),
          arrays_(rig.make_input(kernels::GATHERED_ARRAYS * items())),
          index_(rig.device().allocate<std::uint32_t>(items())) {}

    [[nodiscard]] std::size_t items() const { return std::size_t{1} << bits_; }

    [[nodiscard]] Row time_each_order(std::string label, std::size_t group_size) const {
        Row row{std::move(label), {}};
        const Rig::WordBuffer sums = rig_.device().allocate<std::uint32_t>(items());
        const device::Launch launch =
            program_.bind(QUADREL_KERNEL(gather_and_add), shape(group_size), arrays_, index_, bits_, sums);
        for (const int order : {kernels::SEQUENTIAL_ORDER, kernels::ALTERNATE_ORDER, kernels::RANDOM_ORDER}) {
            set_index(order);
            row.figures.emplace_back(time_in(1e-6, rig_.check_and_time(launch, sums, [&](std::uint32_t item) {
                std::uint32_t sum = 0;
                for (std::uint32_t array = 0; array < kernels::GATHERED_ARRAYS; ++array)
                    sum += gathered(array, item, order);
                return sum;
            })));
        }
        return row;
    }

    [[nodiscard]] Figure time_reordering() const {
        set_index(kernels::RANDOM_ORDER);
        const Rig::WordBuffer reordered = rig_.device().allocate<std::uint32_t>(arrays_.size());
        const device::Launch launch =
            program_.bind(QUADREL_KERNEL(reorder_arrays), shape(Rig::group_size), arrays_, index_, bits_, reordered);
        return time_in(1e-6, rig_.check_and_time(launch, reordered, [&](std::uint32_t word) {
            return gathered(word >> bits_, word % items(), kernels::RANDOM_ORDER);
        }));
    }

private:
    [[nodiscard]] device::Shape shape(std::size_t group_size) const { return {items() / group_size, group_size}; }

    void set_index(int order) const {
        rig_.device().run(program_.bind(QUADREL_KERNEL(fill_index), shape(Rig::group_size), index_, bits_, order));
    }

    [[nodiscard]] std::uint32_t gathered(std::uint32_t array, std::uint32_t item, int order) const {
        return kernels::pattern_at((array << bits_) + kernels::index_in_order(item, bits_, order));
    }

    const Rig& rig_;
    device::Program& program_;
    std::uint32_t bits_;
    Rig::WordBuffer arrays_;
    Rig::WordBuffer index_;
};

bool order_matters(const Row& row) {
    return is_clearly_more(*row.figures[kernels::RANDOM_ORDER], *row.figures[kernels::SEQUENTIAL_ORDER]);
}

std::string judge_orders(const Row& row) {
    const Figure& sequential = *row.figures[kernels::SEQUENTIAL_ORDER];
    const Figure& random = *row.figures[kernels::RANDOM_ORDER];
    const std::string text = fmt::format("With {} items, a random index takes {} long as a sequential one", row.label,
                                         times_as(random, sequential));
    if (!order_matters(row)) return text + ", so reordering gains nothing.";
    const double gathers = std::floor(row.figures[reordering_column]->value / (random.value - sequential.value)) + 1;
    return text + fmt::format(", and reordering the arrays pays from gather number {} on.", gathers);
}

}  // namespace

Outcome probe_gather(const Rig& rig) {
    const auto program = rig.device().compile(kernel_source("experiments/gather.kernel.h"));
    const std::vector<Column> orders{{"sequential", "us"}, {"alternate", "us"}, {"random", "us"}};
    const std::uint32_t most_bits = std::countr_zero(rig.large_bytes() / 32);

    Table by_size{"A gather of five arrays of floats, and what it costs to put them in the index's order", "items",
                  orders};
    by_size.columns.push_back({"reordering", "us"});
    for (std::uint32_t bits = 12; bits < most_bits + 3; bits += 3) {
        const Gather gather(rig, *program, std::min(bits, most_bits));
        by_size.rows.push_back(gather.time_each_order(with_commas(gather.items()), Rig::group_size));
        by_size.rows.back().figures.emplace_back(gather.time_reordering());
    }

    const Gather largest(rig, *program, most_bits);
    Table by_block{fmt::format("The gather of {} items", with_commas(largest.items())), "block size", orders};
    for (std::size_t size = 32; size <= std::min<std::size_t>(1024, program->max_group_size("gather_and_add"));
         size *= 2) {
        by_block.rows.push_back(largest.time_each_order(std::to_string(size), size));
    }

    const auto [fastest, slowest] =
        std::ranges::minmax(by_block.rows, {}, [](const Row& row) { return row.figures[0]->value; });
    const bool size_decides = !order_matters(by_size.rows.front()) && order_matters(by_size.rows.back());
    return {{by_size, by_block},
            fmt::format("{} {} In sequence, blocks of {} take {} long as blocks of {}.",
                        judge_orders(by_size.rows.front()), judge_orders(by_size.rows.back()), slowest.label,
                        times_as(*slowest.figures[0], *fastest.figures[0]), fastest.label),
            size_decides
                ? " A small gather sits in the caches and takes as long as its launch. Beyond them, a random index "
                  "fetches a sector of 32 bytes for each float."
                : ""};
}

}  // namespace quadrel::probe

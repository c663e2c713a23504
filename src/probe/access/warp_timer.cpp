#include "probe/access/warp_timer.hpp"

#include <bit>
#include <set>

#include "probe/access/warp_reads.kernel.h"
#include "probe/figures.hpp"
#include "probe/sources.hpp"

namespace quadrel::probe {
namespace {

/// A read without the rows that no lane touches, so that any index fits in shared memory.
struct PackedRead {
    PackedRead(const WarpRead& read, int chosen_load_bytes)
        : lanes(read.indices.size()),
          load_bytes(chosen_load_bytes > 0 ? chosen_load_bytes : read.load_bytes()),
          loads(read.bytes / load_bytes) {
        constexpr int row_bytes = kernels::ROW_BYTES;
        std::set<std::int64_t> rows;
        for (const std::int64_t index : read.indices) {
            rows.insert({index * read.bytes / row_bytes, ((index + 1) * read.bytes - 1) / row_bytes});
        }
        for (const std::int64_t index : read.indices) {
            const std::int64_t address = index * read.bytes;
            offsets.push_back(std::distance(rows.begin(), rows.find(address / row_bytes)) * row_bytes +
                              address % row_bytes);
        }
        bytes = rows.size() * row_bytes;
    }

    /// What a thread adds up if the read starts at this byte of an input.
    [[nodiscard]] std::uint32_t sum(std::uint32_t thread, std::uint32_t start) const {
        const std::uint32_t first = start + offsets[thread % lanes];
        const std::uint32_t step = std::min(load_bytes, 4U);
        std::uint32_t sum = 0;
        for (std::uint32_t byte = first; byte < first + loads * load_bytes; byte += step) {
            sum += kernels::pattern_at(byte / 4) >> 8 * (byte % 4) & ~0U >> 8 * (4 - step);
        }
        return sum;
    }

    std::uint32_t lanes;
    std::uint32_t load_bytes;
    std::uint32_t loads;
    std::vector<std::uint32_t> offsets;
    std::uint32_t bytes = 0;
};

Figure picoseconds_for_each(const device::Timing& timing, std::uint32_t warps, std::uint32_t rounds) {
    return time_in(1e-12, timing, 1.0 * warps * rounds * int{kernels::READS_IN_ROUND});
}

}  // namespace

WarpTimer::WarpTimer(const device::Rig& rig) : rig_(rig), input_(rig.make_input(rig.large_bytes() / 4)) {}

device::Program& WarpTimer::program_for(int load_bytes) {
    std::shared_ptr<device::Program>& program = programs_[load_bytes];
    if (!program)
        program = rig_.device().compile(kernel_source("access/warp_reads.kernel.h", {{"PIECE_BYTES", load_bytes}}));
    return *program;
}

Figure WarpTimer::in_shared(const WarpRead& read, int load_bytes) {
    const PackedRead packed(read, load_bytes);
    const std::uint32_t bytes = packed.bytes + int{kernels::READS_IN_ROUND} * kernels::ROW_BYTES;
    const device::Shape shape = rig_.filling(bytes);
    const device::Rig::WordBuffer sums = rig_.make_output(shape);
    const std::uint32_t rounds = rig_.repeats(512);
    const device::Launch launch =
        program_for(packed.load_bytes)
            .bind(QUADREL_KERNEL(read_shared_by_warps), shape, rig_.device().upload(packed.offsets), packed.lanes,
                  packed.loads, bytes / 4, rounds, 0U, sums);
    const auto expected = [&](std::uint32_t thread) {
        std::uint32_t sum = 0;
        for (int row = 0; row < kernels::READS_IN_ROUND; ++row) sum += packed.sum(thread, row * kernels::ROW_BYTES);
        return rounds * sum;
    };
    return picoseconds_for_each(rig_.check_and_time(launch, sums, expected), sums.size() / packed.lanes, rounds);
}

Figure WarpTimer::in_global(const WarpRead& read, int load_bytes) {
    const PackedRead packed(read, load_bytes);
    const device::Rig::WordBuffer sums = rig_.make_output(rig_.filling());
    const std::uint32_t warps = sums.size() / packed.lanes;
    const std::uint32_t slot_bytes = std::bit_ceil(packed.bytes);
    const std::uint32_t slots = rig_.large_bytes() / slot_bytes;
    const std::uint32_t rounds = std::max(1U, slots / warps / kernels::READS_IN_ROUND);
    const device::Launch launch =
        program_for(packed.load_bytes)
            .bind(QUADREL_KERNEL(read_global_by_warps), rig_.filling(), rig_.device().upload(packed.offsets),
                  packed.lanes, packed.loads, input_, slot_bytes, slots - 1, rounds, sums);
    const auto expected = [&](std::uint32_t thread) {
        std::uint32_t sum = 0;
        for (std::uint32_t turn = 0; turn < rounds * kernels::READS_IN_ROUND; ++turn) {
            sum +=
                packed.sum(thread, kernels::slot_of_read(thread / packed.lanes, warps, turn, slots - 1) * slot_bytes);
        }
        return sum;
    };
    return picoseconds_for_each(rig_.check_and_time(launch, sums, expected), warps, rounds);
}

}  // namespace quadrel::probe

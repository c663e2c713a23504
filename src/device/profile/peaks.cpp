#include "device/profile/peaks.hpp"

#include "device/profile/peaks.kernel.h"

namespace quadrel::device {
namespace {

constexpr std::size_t quad_bytes = sizeof(kernels::uint4);

/// Of `reads` quads of an input, which lie `step` apart and wrap round after `quads`.
std::uint32_t sum_of_quads(std::uint32_t first, std::uint32_t step, std::uint32_t reads, std::uint32_t quads) {
    std::uint32_t sum = 0;
    for (std::uint32_t read = 0; read < reads; ++read) {
        for (std::uint32_t word = 0; word < 4; ++word)
            sum += kernels::pattern_at((first + read * step) % quads * 4 + word);
    }
    return sum;
}

}  // namespace

Source peak_source(bool is_double) {
    return with_rig({"device/profile/peaks.kernel.h", {}, {{"DOUBLE_PRECISION", is_double}}});
}

KernelPeaks::KernelPeaks(const Rig& rig) : rig_(rig), program_(rig.device().compile(peak_source(false))) {}

Rate KernelPeaks::read(std::size_t bytes) const {
    const Rig::WordBuffer sums = rig_.make_output(rig_.filling());
    const auto threads = static_cast<std::uint32_t>(sums.size());
    const auto quads = static_cast<std::uint32_t>(bytes / quad_bytes);
    const std::uint32_t reads =
        std::max(rig_.repeats(1024), (quads / threads / kernels::AT_ONCE + 1) * kernels::AT_ONCE);
    const Launch launch =
        program_->bind(QUADREL_KERNEL(read_quads), rig_.filling(), rig_.make_input(bytes / 4), quads - 1, reads, sums);
    return {1.0 * quad_bytes * reads * threads, rig_.check_and_time(launch, sums, [&](std::uint32_t thread) {
                return sum_of_quads(thread, threads, reads, quads);
            })};
}

Rate KernelPeaks::read_local() const {
    const Shape shape = rig_.filling(kernels::LOCAL_QUADS * quad_bytes);
    const Rig::WordBuffer sums = rig_.make_output(shape);
    const std::uint32_t reads = rig_.repeats(4096);
    const Launch launch = program_->bind(QUADREL_KERNEL(read_local_quads), shape, Rig::group_size, reads, sums);
    return {1.0 * quad_bytes * reads * sums.size(), rig_.check_and_time(launch, sums, [&](std::uint32_t thread) {
                return sum_of_quads(thread % Rig::group_size, Rig::group_size, reads, kernels::LOCAL_QUADS);
            })};
}

Rate KernelPeaks::arithmetic(bool is_double) const {
    const std::shared_ptr<Program> program = is_double ? rig_.device().compile(peak_source(true)) : program_;
    const Rig::WordBuffer sums = rig_.make_output(rig_.filling());
    const std::uint32_t rounds = rig_.repeats(512);
    constexpr std::uint32_t chains = kernels::AT_ONCE;
    const Launch launch = program->bind(QUADREL_KERNEL(multiply_and_add), rig_.filling(), 1.0F, rounds, sums);
    return {16.0 * chains * rounds * sums.size(), rig_.check_and_time(launch, sums, [&](std::uint32_t thread) {
                return chains * (thread % Rig::group_size + 16 * rounds) + chains * (chains - 1) / 2;
            })};
}

Rate KernelPeaks::copy() const {
    const std::size_t bytes = rig_.large_bytes();
    const Rig::WordBuffer to = rig_.device().allocate<std::uint32_t>(bytes / 4);
    const Launch launch =
        program_->bind(QUADREL_KERNEL(copy_quads), {bytes / quad_bytes / Rig::group_size, Rig::group_size},
                       rig_.make_input(bytes / 4), to);
    return {2.0 * bytes, rig_.check_and_time(launch, to, kernels::pattern_at)};
}

}  // namespace quadrel::device

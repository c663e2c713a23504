#include "probe/experiments/copies.kernel.h"

#include "probe/experiments/experiments.hpp"

namespace quadrel::probe {
namespace {

using device::Rig;

enum CopyColumn { directly, through_shared, within_shared };

std::vector<std::optional<Figure>> rates_of_copies(const Rig& rig, device::Program& program, std::size_t element_bytes,
                                                   std::size_t groups, std::size_t bytes) {
    const Rig::WordBuffer from = rig.make_input(bytes / 4);
    const Rig::WordBuffer to = rig.device().allocate<std::uint32_t>(bytes / 4);
    const auto count = static_cast<std::uint32_t>(bytes / element_bytes);
    const auto rate_in_global = [&](auto kernel, std::size_t local_bytes) {
        const device::Launch launch = program.bind(kernel, {groups, Rig::group_size, local_bytes}, from, to, count);
        return billions({1.0 * bytes, rig.check_and_time(launch, to, kernels::pattern_at)});
    };

    constexpr std::uint32_t half_bytes = kernels::HALF_BYTES;
    const device::Shape shape{groups, Rig::group_size, 2 * half_bytes};
    const Rig::WordBuffer first_words = rig.make_output(shape);
    const std::uint32_t copies = rig.repeats(512) + 1;
    const device::Timing in_shared =
        rig.check_and_time(program.bind(QUADREL_KERNEL(copy_within_shared), shape, copies, first_words), first_words,
                           [&](std::uint32_t thread) {
                               return kernels::pattern_at(
                                   (thread % Rig::group_size + copies * kernels::TURN_BYTES / 4) % (half_bytes / 4));
                           });
    return {rate_in_global(QUADREL_KERNEL(copy_directly), 0),
            rate_in_global(QUADREL_KERNEL(copy_through_shared), Rig::group_size * element_bytes),
            billions({1.0 * half_bytes * copies * groups, in_shared})};
}

}  // namespace

Outcome probe_copies(const Rig& rig) {
    const std::vector<Column> columns{
        {"global to global", "GB/s"}, {"through shared", "GB/s"}, {"shared to shared", "GB/s"}};
    Table one{"Bytes copied by one block", "element", columns};
    Table many{"Bytes copied by enough blocks to fill the device", "element", columns};
    for (const auto& [name, bytes] : {std::pair("char", 1), {"int", 4}, {"double", 8}}) {
        const auto program =
            rig.device().compile(kernel_source("experiments/copies.kernel.h", {{"PIECE_BYTES", bytes}}));
        one.rows.push_back({name, rates_of_copies(rig, *program, bytes, 1, 1 << 20)});
        many.rows.push_back({name, rates_of_copies(rig, *program, bytes, rig.filling().groups, rig.large_bytes() / 4)});
    }
    const auto of_chars = [&](CopyColumn column) { return figure_at(many, "char", column); };
    const Figure ints_in_shared = figure_at(many, "int", within_shared);
    Outcome outcome{
        {one, many},
        fmt::format(
            "A copy of chars through shared memory is {} fast as a direct one. Within shared memory, ints move {} fast "
            "as chars. Many blocks copy chars {} fast as one.",
            times_as(of_chars(through_shared), of_chars(directly)), times_as(ints_in_shared, of_chars(within_shared)),
            times_as(of_chars(directly), figure_at(one, "char", directly)))};
    if (is_clearly_more(of_chars(directly), of_chars(through_shared))) {
        outcome.cause +=
            " The stop in shared memory adds two accesses and two barriers, and pays only for data that is read again.";
    }
    if (is_clearly_more(ints_in_shared, of_chars(within_shared))) {
        outcome.cause +=
            " Consecutive chars have no bank conflict, but a warp's access moves 32 bytes of them where it could move "
            "128: "
            "copy them four or more at a time.";
    }
    return outcome;
}

}  // namespace quadrel::probe

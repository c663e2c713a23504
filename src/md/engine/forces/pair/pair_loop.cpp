#include "md/engine/forces/pair/pair_loop.hpp"

#include <algorithm>

#include "md/engine/core/housekeeping.kernel.h"

namespace quadrel::md {
namespace {

/// The kernels of both precisions have one signature, so the buffer counts as one of doubles whatever it holds.
template <class Real>
device::Buffer<double> upload_table(device::Device& device, std::span<const PairSpline::Piece> table) {
    std::vector<Real> numbers;
    for (const PairSpline::Piece& piece : table) numbers.insert(numbers.end(), piece.begin(), piece.end());
    return {device.upload(numbers).memory(), numbers.size() * sizeof(Real) / sizeof(double)};
}

}  // namespace

device::Source pair_loop_source(const CompiledEvaluator& evaluator, const TilePlan* plan) {
    device::Source source =
        plan != nullptr ? engine_source("md/engine/forces/pair/term_over_lists.gpu.h", list_defines(*plan))
                        : engine_source("md/engine/forces/pair/term_over_all_pairs.gpu.h", {{"DOUBLE_PRECISION", 1}});
    const auto file = std::ranges::find(source.files, evaluator.file, &device::SourceFile::name);
    QUADREL_ASSERT(file != source.files.end());
    file->name = "evaluator";
    return source;
}

PairLoop::PairLoop(const CompiledEvaluator& evaluator, const PairSearch& search,
                   std::span<const PairSpline::Piece> table)
    : evaluator_(evaluator), search_(search) {
    constexpr std::size_t most_parts = 8192;
    device::Device& device = search.atoms.device();
    const bool is_double = search.lists == nullptr || search.lists->plan().grid.double_precision != 0;
    table_ = is_double ? upload_table<double>(device, table) : upload_table<float>(device, table);
    if (search.lists == nullptr) {
        program_ = device.compile(pair_loop_source(evaluator, nullptr));
        parts_ = device.allocate<kernels::TermSums>(std::min(search.atoms.id_count(), most_parts));
        return;
    }
    const TilePlan plan = own_plan();
    QUADREL_ASSERT(!plan.has_cluster_lists);
    program_ = device.compile(pair_loop_source(evaluator, &plan));
    parts_ = device.allocate<kernels::TermSums>(kernels::tile_count(plan.grid));
}

std::size_t PairLoop::slot_bytes() const {
    return halo_slot_bytes(evaluator_.payload_fields, search_.lists->plan().grid.double_precision != 0);
}

TilePlan PairLoop::own_plan() const {
    TilePlan plan = search_.lists->plan();
    plan.staged = plan.staged && plan.halo_limit * slot_bytes() <= search_.atoms.device().traits().local_bytes;
    return plan;
}

device::Launch PairLoop::bind(const device::Buffer<double>& parameters, const device::Buffer<double>& payloads,
                              const device::Buffer<double>& outputs, std::uint32_t parity) const {
    const DeviceAtoms& atoms = search_.atoms;
    QUADREL_ASSERT(payloads.size() >= evaluator_.payload_fields * atoms.size());
    QUADREL_ASSERT(outputs.size() >= evaluator_.outputs * atoms.size());
    if (search_.lists == nullptr) {
        return atoms.bind(*program_, device::Kernel{"evaluate_all_pairs", evaluator_.over_all_pairs},
                          atoms.device().shape_for_items(parts_.size()), search_.exclusions.pattern_numbers,
                          search_.exclusions.patterns, search_.exclusions.partner_offsets,
                          static_cast<std::uint32_t>(parts_.size()), parameters, table_, payloads, outputs, parts_,
                          parity);
    }
    const TilePlan plan = own_plan();
    const bool measures = parity == kernels::MEASURING;
    const device::Kernel kernel{measures ? "evaluate_and_sum_tiles" : "evaluate_tiles", evaluator_.over_lists};
    device::Launch loop =
        search_.lists->bind(*program_, kernel, AtomsCovered::all, plan.group_size,
                            measures ? plan.measuring_bytes(slot_bytes()) : plan.halo_buffer_bytes(slot_bytes()),
                            parameters, table_, payloads, outputs, parts_, parity);
    if (!search_.lists->act_on_ghosts()) return loop;
    return device::in_sequence({std::move(loop), search_.domain->ghosts().return_sums(outputs, evaluator_.outputs)});
}

device::Launch PairLoop::add_up(const PartialSums<kernels::TermSums>& sums) const {
    constexpr int width = NUMBERS_IN(kernels::TermSums);
    const std::size_t count = search_.lists != nullptr ? search_.lists->plan().grid.end_tile : parts_.size();
    return search_.atoms.housekeeping().bind(
        QUADREL_KERNEL(add_up_partial_sums), summing_shape(width / kernels::SUMS_AT_ONCE),
        device::Buffer<double>{parts_.memory(), count * width}, static_cast<std::uint32_t>(count), width,
        device::Buffer<double>{sums.parts().memory(), width}, 0);
}

}  // namespace quadrel::md

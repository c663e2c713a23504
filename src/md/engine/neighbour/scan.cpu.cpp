// The CPU version of neighbour/scan.gpu.h: the prefix sum that turns the cells' counts into their starts. Each OpenMP
// thread takes one span of the cells, so both kernels must run with the same number of threads.

#include <numeric>
#include <span>

#include "md/engine/neighbour/cpu_kernels.hpp"

namespace quadrel::kernels {
namespace {

/// The calling thread's span of cells: the first, and one past the last.
std::pair<std::size_t, std::size_t> own_span(std::size_t cell_count) {
    const std::size_t thread = omp_get_thread_num();
    const std::size_t threads = omp_get_num_threads();
    return {cell_count * thread / threads, cell_count * (thread + 1) / threads};
}

}  // namespace

void sum_spans(const StepControl* control, const uint* cell_counts, uint cell_count, uint* span_sums) {
    if (control->rebuilding == 0) return;
    const auto [first, end] = own_span(cell_count);
    span_sums[omp_get_thread_num()] = std::reduce(cell_counts + first, cell_counts + end);
}

void start_cells(const StepControl* control, uint* cell_counts, uint cell_count, const uint* span_sums,
                 uint* cell_starts) {
    if (control->rebuilding == 0) return;
    const auto [first, end] = own_span(cell_count);
    std::exclusive_scan(cell_counts + first, cell_counts + end, cell_starts + first,
                        std::reduce(span_sums, span_sums + omp_get_thread_num()));
    std::fill(cell_counts + first, cell_counts + end, 0);
}

}  // namespace quadrel::kernels

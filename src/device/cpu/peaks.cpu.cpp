// The CPU's limits, in the widest vectors that it has.

#include <hwy/aligned_allocator.h>

#include <array>

#include "device/profile/peaks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/peaks.cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

std::size_t vector_bytes() {
    return Lanes<float>::width * sizeof(float);
}

/// The mean of `count` numbers, read `passes` times.
float read_numbers(const float* numbers, std::size_t count, std::size_t passes) {
    using V = Lanes<float>;
    std::array<V, 8> sums;
    sums.fill(0);
    for (std::size_t pass = 0; pass < passes; ++pass) {
        for (std::size_t first = 0; first < count; first += sums.size() * V::width) {
            UNROLLED
            for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += V::load(numbers + first + k * V::width);
        }
    }
    V total = 0;
    for (const V sum : sums) total += sum;
    return total.sum() / static_cast<float>(count * passes);
}

/// Counts its own multiply-adds, given a `one` that the compiler cannot see. Twelve chains fill two units.
template <class T>
double count_multiply_adds(T one, std::size_t rounds) {
    using V = Lanes<T>;
    std::array<V, 12> chains;
    for (std::size_t k = 0; k < chains.size(); ++k) chains[k] = static_cast<double>(k) - 5.5;
    for (std::size_t round = 0; round < rounds; ++round) {
        UNROLLED
        for (V& chain : chains) chain = chain * V::all(one) + V(1);
    }
    double total = 0;
    for (const V chain : chains) total += chain.sum();
    return total;
}

double count_up(bool is_double, float one, std::size_t rounds) {
    return is_double ? count_multiply_adds<double>(one, rounds) : count_multiply_adds<float>(one, rounds);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {
namespace {

HWY_EXPORT(vector_bytes);
HWY_EXPORT(read_numbers);
HWY_EXPORT(count_up);

class HostPeaks final : public device::Peaks {
public:
    explicit HostPeaks(std::size_t threads) : threads_(static_cast<int>(threads)) {}

    [[nodiscard]] device::Rate read(std::size_t bytes) const override {
        constexpr std::size_t block = 128;
        const std::size_t count = (bytes / sizeof(float) / threads_ / block + 1) * block;
        const std::size_t passes = (1 << 22) / count + 1;
        const auto numbers = hwy::AllocateAligned<float>(count * threads_);
#pragma omp parallel num_threads(threads_)
        std::fill_n(&numbers[count * omp_get_thread_num()], count, 1.0F);  // each in the memory nearest to it
        return on_each_thread([&] {
            const float* own = &numbers[count * omp_get_thread_num()];
            return HWY_DYNAMIC_DISPATCH(read_numbers)(own, count, passes) * sizeof(float) * count * passes;
        });
    }

    [[nodiscard]] device::Rate read_local() const override {
        return read(std::size_t{16384} * threads_);
    }

    [[nodiscard]] device::Rate arithmetic(bool is_double) const override {
        return on_each_thread([&] { return HWY_DYNAMIC_DISPATCH(count_up)(is_double, 1, 1 << 18); });
    }

private:
    /// `work` returns how much it has done, from its own results.
    [[nodiscard]] device::Rate on_each_thread(const std::function<double()>& work) const {
        double amount = 0;
        const auto share_out = [&] {
            double sum = 0;
#pragma omp parallel num_threads(threads_) reduction(+ : sum)
            sum += work();
            amount = sum;
        };
        const device::Timing timing = device::time_batches(share_out, [] {});
        return {amount, timing};
    }

    int threads_;
};

}  // namespace

std::size_t host_vector_bytes() {
    return HWY_DYNAMIC_DISPATCH(vector_bytes)();
}

}  // namespace quadrel::kernels

std::unique_ptr<quadrel::device::Peaks> quadrel::device::make_host_peaks(std::size_t threads) {
    return std::make_unique<kernels::HostPeaks>(threads);
}
#endif

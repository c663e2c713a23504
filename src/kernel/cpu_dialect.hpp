// The kernel dialect in C++, for the CPU. kernel/dialect.h says what each word means.
//
// A kernel is an ordinary function here, which every thread of an OpenMP team calls. FOR_EACH_ITEM shares its loop
// among those threads, and has no barrier at its end.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "base/vec3.hpp"

#define KERNELS_ON_HOST
#define BEGIN_KERNELS namespace quadrel::kernels {
#define END_KERNELS }
#define KERNEL inline
#define FUNCTION [[gnu::always_inline]] static inline
#define IN(Type) const Type&
#define GROUP_KERNEL(threads) inline
#define BOUNDED_KERNEL(threads, groups) inline
#define UNROLLED _Pragma("GCC unroll 32")
#define ALL_ZERO \
    {}
#define PADDING_WORD
#define GLOBAL
#define LOCAL
#define WITH_LOCAL_MEMORY
// NOLINTBEGIN(bugprone-macro-parentheses): `i` names the loop's variable, which OpenMP wants bare
#define FOR_EACH_ITEM(i, n) _Pragma("omp for schedule(static) nowait") for (uint i = 0; i < (n); ++i)
#define FOR_EACH_UNEVEN_ITEM(i, n) _Pragma("omp for schedule(static, 64) nowait") for (uint i = 0; i < (n); ++i)
// NOLINTEND(bugprone-macro-parentheses)

namespace quadrel::kernels {

using uint = std::uint32_t;
using uchar = std::uint8_t;
using ushort = std::uint16_t;
using int64 = std::int64_t;
using uint64 = std::uint64_t;
using StoredVec3 = Vec3;
using std::atan2, std::cbrt, std::ceil, std::copysign, std::exp, std::expm1, std::fabs, std::floor, std::isfinite,
    std::log, std::max, std::min, std::pow, std::rint, std::sqrt, std::tanh;

struct alignas(16) uint4 {
    uint x, y, z, w;
};

inline Vec3 vec3(double x, double y, double z) {
    return {x, y, z};
}
inline Vec3 pack(Vec3 v) {
    return v;
}
inline Vec3 unpack(Vec3 v) {
    return v;
}

// Each thread is a group of its own, with a little local memory, so sync_group() has nothing to wait for.
alignas(16) inline thread_local std::byte local_memory[2048];

inline uint group_index() {
    return omp_get_thread_num();
}
inline uint group_count() {
    return omp_get_num_threads();
}
constexpr uint thread_in_group() {
    return 0;
}
constexpr uint group_size() {
    return 1;
}
inline void sync_group() {}
inline void leave_together() {}
inline void await_earlier() {}
inline void let_next_start() {}

inline bool is_first_thread() {
    return group_index() == 0;
}

inline uint atomic_add(uint* target, uint value) {
    return std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
}
inline uint64 atomic_add_64(uint64* target, uint64 value) {
    return std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
}
inline int64 atomic_add_64(int64* target, int64 value) {
    return std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
}
inline uint atomic_swap(uint* target, uint value) {
    return std::atomic_ref(*target).exchange(value, std::memory_order_relaxed);
}
inline void atomic_min(uint* target, uint value) {
    const std::atomic_ref word(*target);
    for (uint seen = word.load(std::memory_order_relaxed); value < seen;)
        if (word.compare_exchange_weak(seen, value, std::memory_order_relaxed)) break;
}
inline void atomic_max(uint* target, uint value) {
    const std::atomic_ref word(*target);
    for (uint seen = word.load(std::memory_order_relaxed); value > seen;)
        if (word.compare_exchange_weak(seen, value, std::memory_order_relaxed)) break;
}

inline uint multiply_high(uint a, uint b) {
    return static_cast<uint>(uint64{a} * b >> 32);
}
inline double multiply_add(double a, double b, double c) {
    return a * b + c;  // std::fma is a library call where the instruction may be missing
}
inline uint highest_bit(uint word) {
    return std::bit_width(word) - 1;
}
inline uint count_bits(uint word) {
    return std::popcount(word);
}
inline void prefetch_line(const void* address) {
    __builtin_prefetch(address);
}
inline float approx_sqrt(float x) {
    return std::sqrt(x);
}
inline double rsqrt(double x) {
    return 1 / std::sqrt(x);
}
inline double fast_sqrt(double x) {
    return std::sqrt(x);
}
inline double fast_rsqrt(double x) {
    return rsqrt(x);
}
inline double fast_divide(double x, double y) {
    return x / y;
}
inline double sinpi(double x) {
    return std::sin(std::numbers::pi * x);
}
inline double cospi(double x) {
    return std::cos(std::numbers::pi * x);
}

template <std::floating_point T>
T reciprocal(T x) {
    return 1 / x;
}
template <std::floating_point T>
T inverse_sqrt(T x) {
    return 1 / std::sqrt(x);
}

}  // namespace quadrel::kernels

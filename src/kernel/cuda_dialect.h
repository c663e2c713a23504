// The kernel dialect in CUDA, where a group is a thread block and local memory is shared memory. kernel/dialect.h says
// what each word means.
#pragma once

#define KERNEL extern "C" __global__
#define GROUP_KERNEL(threads) extern "C" __global__ __launch_bounds__(threads)
#define BOUNDED_KERNEL(threads, groups) extern "C" __global__ __launch_bounds__(threads, groups)
#define FUNCTION static __device__ __forceinline__
#define IN(Type) const Type
#define ALL_ZERO \
    {}
#define PADDING_WORD
#define GLOBAL
#define LOCAL
#define WITH_LOCAL_MEMORY

extern __shared__ uint4 local_memory[];

typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned char uchar;
typedef long long int64;
typedef unsigned long long uint64;

#define INFINITY __int_as_float(0x7F800000)

#define group_index() blockIdx.x
#define group_count() gridDim.x
#define thread_in_group() threadIdx.x
#define group_size() blockDim.x
#define sync_group() __syncthreads()
#define leave_together()

#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_swap atomicExch
#define multiply_add fma
#define multiply_high __umulhi
#define load_once __ldcs
#define count_bits __popc
#define highest_bit(word) (31 - __clz(word))

FUNCTION uint64 atomic_add_64(uint64* target, uint64 value) {
    return atomicAdd(target, value);
}
FUNCTION int64 atomic_add_64(int64* target, int64 value) {
    return (int64)atomicAdd((uint64*)target, (uint64)value);
}
FUNCTION void await_earlier() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}
FUNCTION void let_next_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}
FUNCTION void prefetch_line(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}
FUNCTION float approx_sqrt(float x) {
    float y;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

typedef double3 Vec3;
typedef double3 StoredVec3;
#define vec3 make_double3
#define pack(v) (v)
#define unpack(v) (v)

FUNCTION Vec3 operator+(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}
FUNCTION Vec3 operator-(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}
FUNCTION Vec3 operator*(double s, Vec3 a) {
    return vec3(s * a.x, s * a.y, s * a.z);
}
FUNCTION double dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FUNCTION Vec3 cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// fast_reciprocal() and fast_rsqrt() take the hardware's approximation, and refine it by one step of third order.
FUNCTION double fast_reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);  // under 2^-19; the result's relative error is its cube
    return fma(y, fma(error, error, error), y);
}
FUNCTION double fast_rsqrt(double x) {
    double y;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x * y, y, 1.0);
    return fma(y * error, fma(0.375, error, 0.5), y);
}
FUNCTION double fast_sqrt(double x) {
    return x * fast_rsqrt(x);
}
FUNCTION double fast_divide(double x, double y) {
    return x * fast_reciprocal(y);
}

#if DOUBLE_PRECISION
typedef double real;
#define cos_turns(x) cospi(2 * (x))
#define sin_turns(x) sinpi(2 * (x))
#define reciprocal fast_reciprocal
#define inverse_sqrt fast_rsqrt
#else
typedef float real;
#define cos_turns(x) __cosf(6.2831853f * (x))
#define sin_turns(x) __sinf(6.2831853f * (x))

FUNCTION float reciprocal(float x) {
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}
FUNCTION float inverse_sqrt(float x) {
    float y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}
#endif

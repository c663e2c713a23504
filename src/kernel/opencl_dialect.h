// The kernel dialect in OpenCL C 1.2. kernel/dialect.h says what each word means.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define KERNEL __kernel
#define GROUP_KERNEL(threads) __kernel
#define BOUNDED_KERNEL(threads, groups) __kernel
#define FUNCTION static inline __attribute__((always_inline))
#define IN(Type) const Type
#define ALL_ZERO \
    { 0 }
#define GLOBAL __global
#define LOCAL __local
#define WITH_LOCAL_MEMORY , __local uint4* local_memory

// NVIDIA's OpenCL compiler can loop forever on a function that returns a struct with unnamed padding out of another
// struct. That of the driver 535 does so on `on_step_velocities` in the pair kernels, unless the padding is a member.
#define PADDING_WORD uint padding;

typedef long int64;
typedef ulong uint64;

#define group_index() ((uint)get_group_id(0))
#define group_count() ((uint)get_num_groups(0))
#define thread_in_group() ((uint)get_local_id(0))
#define group_size() ((uint)get_local_size(0))
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define await_earlier() (void)0
#define let_next_start() (void)0

// Without a barrier at the end of such a kernel, PoCL 3.1 can send all threads of a group down the branch that its
// first thread takes.
#define leave_together sync_group

#define atomic_add_64 atom_add
#define atomic_swap atomic_xchg
#define multiply_add fma
#define multiply_high mul_hi
#define load_once(pointer) (*(pointer))
#define count_bits popcount
#define highest_bit(word) (31 - clz(word))
#define prefetch_line(address) prefetch((GLOBAL const uchar*)(address), 1)
#define fast_sqrt sqrt
#define fast_rsqrt rsqrt
#define fast_divide(x, y) ((x) / (y))

typedef double3 Vec3;  // OpenCL pads this to 32 bytes, so buffers hold the 24-byte StoredVec3
typedef struct {
    double x, y, z;
} StoredVec3;
#define vec3(x, y, z) ((double3)((double)(x), (double)(y), (double)(z)))

FUNCTION StoredVec3 pack(Vec3 v) {
    const StoredVec3 stored = {v.x, v.y, v.z};
    return stored;
}
FUNCTION Vec3 unpack(StoredVec3 v) {
    return vec3(v.x, v.y, v.z);
}

#if DOUBLE_PRECISION
typedef double real;
#else
typedef float real;
#endif

// OpenCL leaves the accuracy of the native_ functions to the driver, and Intel's for CPUs has a native_recip of under
// five digits. On NVIDIA's GPUs they are the instructions that the CUDA dialect uses, whose errors the PTX manual
// bounds. All other devices get the standard functions, which the specification holds to 4 ulp at most.
#if ON_NVIDIA
#define approx_sqrt native_sqrt
#else
#define approx_sqrt sqrt
#endif

#if DOUBLE_PRECISION || !ON_NVIDIA
#define cos_turns(x) cospi(2 * (x))
#define sin_turns(x) sinpi(2 * (x))
#define reciprocal(x) ((real)1 / (x))
#define inverse_sqrt rsqrt
#else
#define cos_turns(x) native_cos(6.2831853f * (x))
#define sin_turns(x) native_sin(6.2831853f * (x))
#define reciprocal native_recip
#define inverse_sqrt native_rsqrt
#endif

// The kernel dialect: the C subset that CUDA, OpenCL C and C++ share, and these few words on top.
//
//   KERNEL, GROUP_KERNEL(n)   an entry point; the latter runs in groups of at most n threads
//   BOUNDED_KERNEL(n, groups)   a GROUP_KERNEL(n) that may take all the registers that leave room for so many groups
//   FUNCTION                  an inlined helper
//   GLOBAL, LOCAL             where a pointer points
//   FOR_EACH_ITEM(i, n)       shares 0 <= i < n over all threads of the launch
//   FOR_EACH_UNEVEN_ITEM      likewise, where some stretches of the items cost far more than others
//   is_first_thread()         true in one thread of the launch
//   Vec3                      three doubles, with + - and scalar *; vec3(x, y, z) makes one
//   StoredVec3                a Vec3 in a buffer or a struct; unpack() and pack() convert
//   uint, int64, uint64, atomic_add(), atomic_min(), atomic_max(), atomic_swap(), multiply_high(), sinpi(), cospi()
//   atomic_add_64()           to an int64 or a uint64 in global memory; it wraps round
//   UNROLLED, highest_bit()   the former before a loop
//   ALL_ZERO                  initialises any struct
//   multiply_add()            of doubles, rounded the same way wherever it stands
//   rsqrt()                   one over the root of a double, to an ulp or two
//   fast_rsqrt()             the same with no branch, so it may give NaN for zero, infinity or a subnormal number
//   fast_sqrt(), fast_divide()   likewise
//   approx_sqrt()              of a float, to three digits at least
//   group_index(), group_count(), thread_in_group(), group_size(), sync_group(), FOR_EACH_IN_GROUP(i, n)
//   await_earlier()           returns once the launches before are done, in one that `Shape::starts_early`
//   WITH_LOCAL_MEMORY         ends the parameter list; `local_memory` is then the launch's local bytes
//
// A kernel that uses only these is also ordinary C++, and runs on the CPU under OpenMP, in groups of one thread. The
// few that stage data in local memory have hand-written twins there instead, and may also use:
//
//   real                      float or double, as DOUBLE_PRECISION says; with reciprocal() and inverse_sqrt()
//   cos_turns(), sin_turns()  of 2 pi times a `real` from -1/2 to 1/2; a float's are good to 1e-6
//   leave_together()          ends a kernel that may return early, and whose threads part ways after a barrier
//   load_once()               a load of data that will not be needed again soon
//   prefetch_line()           a hint that an address will be read
//   count_bits(), atomic_or()
//
// Only kernel/warps.h knows of warps. Code sits between BEGIN_KERNELS and END_KERNELS, which is a namespace in C++.
#pragma once

#if defined(__OPENCL_VERSION__)
#include "kernel/opencl_dialect.h"
#elif defined(__CUDACC__)
#include "kernel/cuda_dialect.h"
#else
#include "kernel/cpu_dialect.hpp"
#endif

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define FOR_EACH_IN_GROUP(i, n) for (uint i = thread_in_group(); i < (n); i += group_size())

#ifndef KERNELS_ON_HOST
#define UNROLLED _Pragma("unroll")
#define BEGIN_KERNELS
#define END_KERNELS
#define FOR_EACH_ITEM(i, n) \
    for (uint i = group_index() * group_size() + thread_in_group(); i < (n); i += group_count() * group_size())
#define FOR_EACH_UNEVEN_ITEM FOR_EACH_ITEM

FUNCTION bool is_first_thread() {
    return group_index() == 0 && thread_in_group() == 0;
}
#endif

// The kernel dialect, which lets one source file run on CUDA, OpenCL and the CPU. A kernel is written in the C subset
// that CUDA, OpenCL C and C++ share, with the words below on top. The terms are OpenCL's: a group is CUDA's thread
// block, and local memory is CUDA's shared memory.
//
// Declarations:
//   KERNEL                      an entry point
//   GROUP_KERNEL(n)             an entry point that runs in groups of at most n threads
//   BOUNDED_KERNEL(n, groups)   a GROUP_KERNEL(n) that may use as many registers as still let so many groups share a
//                               compute unit; CUDA's __launch_bounds__(n, groups)
//   FUNCTION                    an inlined helper
//   IN(Type)                    a FUNCTION's parameter of a large struct that it only reads. It is a reference on the
//                               CPU, whose compilers would copy the struct at each call, inlined or not.
//   GLOBAL, LOCAL               the address space that a pointer points into: device memory or local memory
//   WITH_LOCAL_MEMORY           ends a kernel's parameter list; `local_memory` then points to the group's local bytes
//   UNROLLED                    stands before a loop that is to be unrolled
//   ALL_ZERO                    initialises any struct to zero
//   PADDING_WORD                ends a struct whose last four bytes are padding, if it is copied out of another struct
//
// Threads:
//   FOR_EACH_ITEM(i, n)         shares 0 <= i < n among all threads of the launch
//   FOR_EACH_UNEVEN_ITEM(i, n)  a FOR_EACH_ITEM for loops in which some ranges of items cost far more than others
//   FOR_EACH_IN_GROUP(i, n)     shares 0 <= i < n among the threads of one group
//   group_index(), group_count(), thread_in_group(), group_size()
//   is_first_thread()           true in one thread of the launch
//   sync_group()                a barrier for the threads of one group
//   leave_together()            ends a kernel that may return early, and whose threads diverge after a barrier
//   await_earlier()             in a launch with `Shape::starts_early`, returns once the earlier launches are done
//   let_next_start()            lets such a launch take its place on the device now, and not only as this one ends.
//                               That pays in a chain of short kernels, which leave room for each other
//   atomic_add(), atomic_min(), atomic_max(), atomic_swap()
//   atomic_add_64()             adds to an int64 or a uint64 in device memory, and wraps round on overflow
//   prefetch_line()             a hint that an address will be read
//
// Numbers:
//   uint, int64, uint64
//   Vec3                        three doubles, with + - and scalar *; vec3(x, y, z) makes one
//   StoredVec3                  a Vec3 in a buffer or a struct; unpack() and pack() convert
//   multiply_high()             the upper 32 bits of the product of two uints
//   highest_bit()               the index of the highest bit that is set in a uint
//   count_bits()                how many bits are set in a uint
//   multiply_add()              a * b + c of doubles, rounded the same way wherever it stands
//   sinpi(), cospi()            the sine and cosine of pi times a double
//   rsqrt()                     one over the square root of a double, to an ulp or two
//   fast_rsqrt(), fast_sqrt(), fast_divide()
//                               forms for doubles with no branch, which may give NaN for zero, infinity or a subnormal
//   approx_sqrt()               the square root of a float, to three digits at least
//
// A kernel that uses only these words is also ordinary C++, and runs on the CPU under OpenMP, in groups of one thread.
// Such files are named *.kernel.h. The few kernels that stage data in local memory are for GPUs only (*.gpu.h), and the
// CPU has hand-written versions (*.cpu.cpp) instead. GPU-only kernels may also use:
//
//   real                        float or double, as DOUBLE_PRECISION says; with reciprocal() and inverse_sqrt()
//   cos_turns(), sin_turns()    of 2 pi times a `real` from -1/2 to 1/2; for a float they are good to 1e-6
//   load_once()                 a load of data that will not be needed again soon
//   atomic_or()
//
// Warp operations are in kernel/warps.h, and records of four floats in kernel/quads.h. Code that C++ also compiles sits
// between BEGIN_KERNELS and END_KERNELS, which there open and close the namespace quadrel::kernels.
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

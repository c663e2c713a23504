// What makes a kernel serve a stacked launch (`Device::stack`) in CUDA. device/cuda/stacking.cpp is the host's side.
//
// Each layer has a row in device memory: its gate, and then its arguments in order. But a kernel may have one argument
// of over LONGEST_OWN_ARGUMENT bytes, which is the same for all layers. That stays in constant memory, where it costs
// no registers.
#pragma once

#ifdef __CUDACC__
#define ON_BOTH_SIDES __device__
#else
#define ON_BOTH_SIDES
#endif

namespace stacking {

using Size = decltype(sizeof(0));

// Where an argument of `size` bytes starts in a row, after others that end at `offset`. Rows start at multiples of 8.
ON_BOTH_SIDES constexpr Size aligned_for(Size offset, Size size) {
    const Size alignment = size % 8 == 0 ? 8 : 4;
    return (offset + alignment - 1) / alignment * alignment;
}

#ifdef __CUDACC__

template <class T>
constexpr bool is_shared = sizeof(T) > LONGEST_OWN_ARGUMENT;

template <bool condition, class Then, class Else>
struct Either {
    using Type = Then;
};
template <class Then, class Else>
struct Either<false, Then, Else> {
    using Type = Else;
};

// `Shared` is the type of a kernel's shared argument, or int if it has none.
template <class Function>
struct Signature {
    using Shared = int;
};
template <class First, class... Rest>
struct Signature<void(First, Rest...)> {
    using Shared = typename Either<is_shared<First>, First, typename Signature<void(Rest...)>::Shared>::Type;
};

struct Reader {
    char* origin;
    const char* row;
    Size offset;

    // The loads are marked as those of constant data, so that the compiler may put them where their values are needed.
    template <class T>
    __device__ __forceinline__ T next() {
        using Word = typename Either<sizeof(T) % 8 == 0, unsigned long long, unsigned int>::Type;
        offset = aligned_for(offset, sizeof(T));
        Word words[(sizeof(T) + 3) / sizeof(Word)];
#pragma unroll
        for (Size k = 0; k < sizeof(words) / sizeof(Word); ++k) words[k] = __ldg((const Word*)(row + offset) + k);
        offset += sizeof(T);
        T value;
        memcpy(&value, words, sizeof(T));
        return value;
    }
};

template <class T>
struct Argument {
    template <class Shared>
    static __device__ __forceinline__ T take(Reader& reader, const Shared& shared) {
        if constexpr (is_shared<T>) {
            return shared;
        } else {
            return reader.next<T>();
        }
    }
};

// The compiler knows that a kernel's own pointers lead to device memory, and uses slower instructions for any other. So
// an address counts from `origin`, a null pointer among the kernel's parameters.
template <class T>
struct Argument<T*> {
    template <class Shared>
    static __device__ __forceinline__ T* take(Reader& reader, const Shared&) {
        return (T*)(reader.origin + reader.next<Size>());
    }
};

// The arguments of a constructor in braces are evaluated in order.
template <auto body>
struct InOrder {
    template <class... Parameters>
    __device__ __forceinline__ InOrder(Parameters... arguments) {
        body(arguments...);
    }
};

template <class... Parameters>
__device__ constexpr Size row_bytes() {
    Size end = sizeof(void*);
    ((end = is_shared<Parameters> ? end : aligned_for(end, sizeof(Parameters)) + sizeof(Parameters)), ...);
    return aligned_for(end, sizeof(void*));
}

template <auto body, class Shared, class... Parameters>
__device__ __forceinline__ void call_in_layer(void (*)(Parameters...), char* origin, const char* rows,
                                              const Shared& shared) {
    Reader reader = {origin, rows + blockIdx.y * row_bytes<Parameters...>(), 0};
    const Size gate = reader.next<Size>();
    if (gate != 0 && __ldg((const unsigned int*)gate) == 0) {
        // The next launch may start early, and takes the end of this one for the end of all before it.
#if __CUDA_ARCH__ >= 900
        asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
        return;
    }
    InOrder<body>{Argument<Parameters>::take(reader, shared)...};
}

#define STACK_PARAMETERS(body) char *origin, const char *rows, stacking::Signature<decltype(body)>::Shared shared
#define CALL_IN_LAYER(body) stacking::call_in_layer<body>(body, origin, rows, shared)

#endif

}  // namespace stacking

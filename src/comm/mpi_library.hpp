// The two families of MPI, loaded at run time. A program that no launcher has started therefore neither needs a library
// nor waits for one to start.
//
// The MPI standard fixes the functions' names and parameters, but not what a handle is. Each family keeps a binary
// interface of its own, which is stated here, so that one build serves both and needs the headers of neither.
#pragma once

#include <bit>
#include <cstdint>

#include "base/shared_library.hpp"

namespace quadrel::comm {

/// Open MPI 3 and later. A handle is the address of a global in the library.
struct OpenMpi {
    using Handle = void*;

    static constexpr const char* name = "Open MPI";
    static constexpr int any_source = -1;

    /// The query alone is not enough: Open MPI 4 says yes if it was built with CUDA support, even if that support is
    /// switched off, as it is in conda's build.
    [[nodiscard]] bool takes_cuda_memory() const {
        return library.find<int (*)()>("MPIX_Query_cuda_support")() != 0 &&
               *library.find<const bool*>("opal_cuda_support");
    }

    SharedLibrary library;
    Handle world = library.find<Handle>("ompi_mpi_comm_world");
    Handle byte = library.find<Handle>("ompi_mpi_byte");
    Handle fp64 = library.find<Handle>("ompi_mpi_double");
    Handle int64 = library.find<Handle>("ompi_mpi_int64_t");
    Handle sum = library.find<Handle>("ompi_mpi_op_sum");
    Handle least = library.find<Handle>("ompi_mpi_op_min");
    void* ignored_status = nullptr;
};

/// MPICH 3.1 and later, and those that share its interface: Intel MPI, MVAPICH and Cray MPICH. A handle is an integer.
struct Mpich {
    using Handle = int;

    static constexpr const char* name = "MPICH";
    static constexpr int any_source = -2;

    /// The members of this family have no common way to tell.
    [[nodiscard]] static bool takes_cuda_memory() { return false; }

    SharedLibrary library;
    Handle world = 0x44000000;
    Handle byte = 0x4c00010d;
    Handle fp64 = 0x4c00080b;
    Handle int64 = 0x4c00083a;
    Handle sum = 0x58000003;
    Handle least = 0x58000002;
    void* ignored_status = std::bit_cast<void*>(std::uintptr_t{1});
};

/// A family's handles, with the functions that take them. A `Handle*` at the end is for the request.
template <class Family>
struct Mpi : Family {
    using Handle = typename Family::Handle;

    static constexpr int thread_funneled = 1;

    explicit Mpi(const SharedLibrary& loaded) : Family{loaded} {}

#define QUADREL_MPI_FUNCTION(name, ...) \
    int (*name)(__VA_ARGS__) = this->library.template find<int (*)(__VA_ARGS__)>(#name)  // NOLINT(*-macro-parentheses)

    QUADREL_MPI_FUNCTION(MPI_Init_thread, int*, char***, int, int*);
    QUADREL_MPI_FUNCTION(MPI_Finalize, void);
    QUADREL_MPI_FUNCTION(MPI_Abort, Handle, int);
    QUADREL_MPI_FUNCTION(MPI_Comm_rank, Handle, int*);
    QUADREL_MPI_FUNCTION(MPI_Comm_size, Handle, int*);
    QUADREL_MPI_FUNCTION(MPI_Isend, const void*, int, Handle, int, int, Handle, Handle*);
    QUADREL_MPI_FUNCTION(MPI_Irecv, void*, int, Handle, int, int, Handle, Handle*);
    QUADREL_MPI_FUNCTION(MPI_Iallreduce, const void*, void*, int, Handle, Handle, Handle, Handle*);
    QUADREL_MPI_FUNCTION(MPI_Ialltoall, const void*, int, Handle, void*, int, Handle, Handle, Handle*);
    QUADREL_MPI_FUNCTION(MPI_Ibcast, void*, int, Handle, int, Handle, Handle*);
    QUADREL_MPI_FUNCTION(MPI_Test, Handle*, int*, void*);
    QUADREL_MPI_FUNCTION(MPI_Cancel, Handle*);

#undef QUADREL_MPI_FUNCTION
};

}  // namespace quadrel::comm

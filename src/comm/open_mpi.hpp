// The functions and handles of Open MPI, loaded at run time. A program that no launcher has started therefore neither
// needs the library nor waits for it to start.
#pragma once

#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include "base/shared_library.hpp"
#include "comm/world.hpp"

// Open MPI's handles, such as MPI_BYTE, are the addresses of globals in its library. Redefining this macro makes them
// look those up in the loaded library.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) library.find<type>(#global)

extern "C" int MPIX_Query_cuda_support();

namespace quadrel::comm {

struct OpenMpi {
    SharedLibrary library{
        {"libmpi.so.40"},
        std::string("install Open MPI 4 or 5, or add its folder to LD_LIBRARY_PATH; or ") + how_to_run_apart};
    QUADREL_IMPORT(MPI_Init_thread);
    QUADREL_IMPORT(MPI_Finalize);
    QUADREL_IMPORT(MPI_Abort);
    QUADREL_IMPORT(MPI_Comm_rank);
    QUADREL_IMPORT(MPI_Comm_size);
    QUADREL_IMPORT(MPI_Send);
    QUADREL_IMPORT(MPI_Isend);
    QUADREL_IMPORT(MPI_Irecv);
    QUADREL_IMPORT(MPI_Iallreduce);
    QUADREL_IMPORT(MPI_Ialltoall);
    QUADREL_IMPORT(MPI_Ibcast);
    QUADREL_IMPORT(MPI_Waitany);
    QUADREL_IMPORT(MPI_Cancel);
    QUADREL_IMPORT(MPIX_Query_cuda_support);

    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype byte = MPI_BYTE;
    MPI_Datatype fp32 = MPI_FLOAT;
    MPI_Datatype fp64 = MPI_DOUBLE;
    MPI_Datatype int64 = MPI_INT64_T;
    MPI_Op sum = MPI_SUM;
    MPI_Op least = MPI_MIN;
    MPI_Request no_request = MPI_REQUEST_NULL;
};

}  // namespace quadrel::comm

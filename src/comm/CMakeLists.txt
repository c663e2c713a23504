option(QUADREL_MPI "Run on several ranks, under an MPI that is loaded at run time" ON)

quadrel_module(comm SOURCES launcher.cpp USES base)
if(QUADREL_MPI)
    target_sources(quadrel_comm PRIVATE mpi_world.cpp)
else()
    message(STATUS "Building without MPI")
    target_sources(quadrel_comm PRIVATE left_out.cpp)
endif()

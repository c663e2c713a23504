// Takes the place of mpi_world.cpp in a build without MPI.

#include <string>

#include "comm/world.hpp"
#include "quadrel/error.hpp"

std::unique_ptr<quadrel::comm::WorldCommunicator> quadrel::comm::start_world() {
    throw InputError(
        std::string("this build has no MPI, so it runs on one rank only. Build it with -DQUADREL_MPI=ON; or ") +
        how_to_run_apart);
}

#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/words.hpp"
#include "comm/exchange.hpp"
#include "comm/world.hpp"
#include "quadrel/error.hpp"

namespace quadrel::comm {

namespace {

/// The value of QUADREL_MPI, as one of "on", "off", "openmpi" and "mpich".
std::string mpi_setting() {
    const char* text = std::getenv("QUADREL_MPI");
    std::string word = lower_case(text != nullptr ? text : "");
    if (word.empty() || is_one_of(word, "on 1 true yes")) return "on";
    if (is_one_of(word, "off 0 false no")) return "off";
    if (is_one_of(word, "openmpi mpich")) return word;
    throw InputError("QUADREL_MPI must be on or off, or the family openmpi or mpich, not " + quote(word));
}

int number_in(const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::atoi(text) : 0;
}

}  // namespace

Families launcher_families() {
    if (const std::string setting = mpi_setting(); setting != "on") return {setting == "openmpi", setting == "mpich"};
    if (number_in("OMPI_COMM_WORLD_SIZE") > 0) return {.open_mpi = true};

    // Slurm's PMIx serves both families. The older PMI is MPICH's own.
    return {.open_mpi = std::getenv("PMIX_RANK") != nullptr, .mpich = true};
}

int launched_ranks() {
    if (mpi_setting() == "off") return 1;
    // Without PMIx, the tasks of a Slurm step are independent programs, and do not count as ranks.
    const int under_slurm = std::getenv("PMIX_RANK") != nullptr ? number_in("SLURM_STEP_NUM_TASKS") : 0;
    for (const int count : {number_in("OMPI_COMM_WORLD_SIZE"), under_slurm, number_in("PMI_SIZE")}) {
        if (count > 0) return count;
    }
    return 1;
}

NodeShare find_node_share(Communicator& communicator) {
    struct Whereabouts {
        std::array<char, 256> host;
        cpu_set_t cores;
    } own{};
    gethostname(own.host.data(), own.host.size() - 1);
    sched_getaffinity(0, sizeof own.cores, &own.cores);

    NodeShare node_share;
    int on_the_same_cores = 0;
    for (int rank = 0; const Whereabouts& other : from_all(communicator, own)) {
        const bool is_near = other.host == own.host;
        node_share.local_rank += rank++ < communicator.rank() && is_near ? 1 : 0;
        on_the_same_cores += is_near && CPU_EQUAL(&other.cores, &own.cores) ? 1 : 0;
    }
    if (std::getenv("OMP_NUM_THREADS") == nullptr)
        node_share.threads = std::max(1, CPU_COUNT(&own.cores) / on_the_same_cores);
    return node_share;
}

}  // namespace quadrel::comm

// The CUDA back end of a build that found no CUDA headers.

#include "device/back_ends.hpp"
#include "device/cuda/compiler.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device::cuda {
namespace {

[[noreturn]] void refuse() {
    throw InputError("this build has no CUDA back end; install the CUDA toolkit and build again");
}

}  // namespace

std::vector<Listing> list() {
    refuse();
}

std::shared_ptr<Device> open(std::size_t /*index*/, int /*threads*/) {
    refuse();
}

Compiler compiler_for(int /*capability*/, std::optional<int> /*driver_major*/) {
    refuse();
}

int compiler_version_for(int /*capability*/, std::optional<int> /*driver_major*/) {
    refuse();
}

}  // namespace quadrel::device::cuda

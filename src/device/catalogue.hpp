#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace quadrel::device {

struct Listing {
    std::string name;  ///< what `open` takes: "cuda:0", "opencl:1", "cpu"; the bare back end if it has no device
    bool usable = false;
    bool is_gpu = false;
    std::string detail;  ///< what the device is, or why it cannot be used
};

/// Every device of every back end, and an entry with the reason for each back end that has none.
std::vector<Listing> list_devices();

struct Opened {
    std::shared_ptr<Device> device;
    std::string reason;  ///< why "auto" chose it; empty for a named device
};

/// Opens "auto", "cuda[:N]", "opencl[:N]" or "cpu". `threads` is for the CPU, or for CUDA's compiler; 0 takes
/// OpenMP's default. Without a number, `local_rank` chooses among several GPUs.
/// Throws InputError, with the reason, if the name is unknown or the device cannot be used.
Opened open(const std::string& name, int threads = 0, int local_rank = 0);

}  // namespace quadrel::device

#pragma once

#include <cuda.h>
#include <fmt/core.h>

#include "base/shared_library.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device::cuda {

/// The part of the driver API that is used.
struct Driver {
    SharedLibrary library{{"libcuda.so.1"}, "no NVIDIA driver is installed"};
    QUADREL_IMPORT(cuInit);
    QUADREL_IMPORT(cuDriverGetVersion);
    QUADREL_IMPORT(cuGetErrorString);
    QUADREL_IMPORT(cuDeviceGetCount);
    QUADREL_IMPORT(cuDeviceGet);
    QUADREL_IMPORT(cuDeviceGetName);
    QUADREL_IMPORT(cuDeviceGetAttribute);
    QUADREL_IMPORT(cuDeviceTotalMem);
    QUADREL_IMPORT(cuDevicePrimaryCtxRetain);
    QUADREL_IMPORT(cuDevicePrimaryCtxRelease);
    QUADREL_IMPORT(cuCtxSetCurrent);
    QUADREL_IMPORT(cuCtxSynchronize);
    QUADREL_IMPORT(cuMemGetInfo);
    QUADREL_IMPORT(cuMemAlloc);
    QUADREL_IMPORT(cuMemFree);
    QUADREL_IMPORT(cuMemAllocHost);
    QUADREL_IMPORT(cuMemFreeHost);
    QUADREL_IMPORT(cuMemcpyHtoDAsync);
    QUADREL_IMPORT(cuMemcpyDtoHAsync);
    QUADREL_IMPORT(cuStreamCreate);
    QUADREL_IMPORT(cuStreamCreateWithPriority);
    QUADREL_IMPORT(cuCtxGetStreamPriorityRange);
    QUADREL_IMPORT(cuStreamDestroy);
    QUADREL_IMPORT(cuStreamWaitEvent);
    QUADREL_IMPORT(cuEventCreate);
    QUADREL_IMPORT(cuEventRecord);
    QUADREL_IMPORT(cuEventDestroy);
    QUADREL_IMPORT(cuStreamSynchronize);
    QUADREL_IMPORT(cuStreamBeginCapture);
    QUADREL_IMPORT(cuStreamEndCapture);
    QUADREL_IMPORT(cuGraphInstantiateWithFlags);
    QUADREL_IMPORT(cuGraphLaunch);
    QUADREL_IMPORT(cuGraphDestroy);
    QUADREL_IMPORT(cuGraphExecDestroy);
    QUADREL_IMPORT(cuModuleLoadData);
    QUADREL_IMPORT(cuModuleUnload);
    QUADREL_IMPORT(cuModuleGetFunction);
    QUADREL_IMPORT(cuFuncGetAttribute);
    QUADREL_IMPORT(cuFuncSetAttribute);
    QUADREL_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
    QUADREL_IMPORT(cuLaunchKernelEx);
};

inline const Driver& driver() {
    static const Driver loaded;
    return loaded;
}

inline void check(CUresult result, const char* action) {
    if (result == CUDA_SUCCESS) return;
    const char* cause = "unknown error";
    driver().cuGetErrorString(result, &cause);
    throw RunError(fmt::format("CUDA could not {}: {}", action, cause != nullptr ? cause : "unknown error"));
}

/// The version of CUDA that the driver supports, as 1000 major + 10 minor.
inline int driver_version() {
    int version = 0;
    check(driver().cuDriverGetVersion(&version), "read the driver's version");
    return version;
}

/// The driver runs the code of CUDA toolkits up to this major version, whatever their minor one.
inline int driver_major() {
    return driver_version() / 1000;
}

}  // namespace quadrel::device::cuda

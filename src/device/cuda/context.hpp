#pragma once

#include "device/cuda/driver.hpp"

namespace quadrel::device::cuda {

/// A card's primary context, with a stream for the work and one for copies beside it.
class Context {
public:
    explicit Context(CUdevice device) : device_(device) {
        check(driver().cuDevicePrimaryCtxRetain(&context_, device_), "open the device");
        enter();
        for (CUstream* stream : {&work_, &aside_}) {
            check(driver().cuStreamCreate(stream, CU_STREAM_NON_BLOCKING), "create a stream");
        }
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        for (CUstream stream : {work(), aside()}) driver().cuStreamDestroy(stream);
        driver().cuDevicePrimaryCtxRelease(device_);
    }

    /// The current context belongs to the calling thread, so every use starts here.
    void enter() const { driver().cuCtxSetCurrent(context_); }

    [[nodiscard]] CUcontext handle() const { return context_; }
    [[nodiscard]] CUstream work() const { return enter(), work_; }
    [[nodiscard]] CUstream aside() const { return enter(), aside_; }
    void wait() const { check(driver().cuStreamSynchronize(work()), "finish its work"); }

private:
    CUdevice device_;
    CUcontext context_ = nullptr;
    CUstream work_ = nullptr;
    CUstream aside_ = nullptr;
};

}  // namespace quadrel::device::cuda

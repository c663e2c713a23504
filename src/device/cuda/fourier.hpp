#pragma once

#include "device/cuda/context.hpp"
#include "device/fourier.hpp"

namespace quadrel::device::cuda {

/// By the first cuFFT that suits the driver and a card of this compute capability. Throws InputError if there is none.
Fourier plan_fourier(const Context& context, int capability, const FourierJob& job);

}  // namespace quadrel::device::cuda

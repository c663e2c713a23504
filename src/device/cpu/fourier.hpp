#pragma once

#include "device/device.hpp"

namespace quadrel::device::cpu {

/// By FFTW. The bits do not depend on the number of threads.
Fourier plan_fourier(Device& device, const FourierJob& job);

}  // namespace quadrel::device::cpu

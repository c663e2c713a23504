#pragma once

#include "device/device.hpp"

namespace quadrel::device::cpu {

/// The lengths may have no prime factor above 7. The bits do not depend on the number of threads.
Fourier plan_fourier(const FourierJob& job);

}  // namespace quadrel::device::cpu

// The threads that run the CPU's launches. They are OpenMP's, so that kernels can share out their loops with it.
#pragma once

#include <functional>
#include <span>

#include "device/device.hpp"

namespace quadrel::device {

/// Calls `work` on this thread. If `device` is the CPU, its threads stay in one parallel region meanwhile, and wait
/// between launches as they do within them: see `Team::wait_for_all`. At the ends of a region they wait in OpenMP's
/// way, which makes runs that share their cores several times slower. So wrap every long series of launches in this.
void with_threads_kept(const Device& device, const std::function<void()>& work);

namespace cpu {

/// Has `threads` threads run each launch in turn.
void run_in_team(std::span<const Launch> launches, int threads);

}  // namespace cpu

}  // namespace quadrel::device

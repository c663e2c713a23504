#pragma once

#include <vector>

#include "device/cuda/context.hpp"
#include "device/program.hpp"

namespace quadrel::device::cuda {

using Stream = std::shared_ptr<CUstream_st>;

/// A stream with a priority. Rank 0 is the most urgent, and ranks past the device's range count as its last.
Stream make_stream(int rank);
inline constexpr int lowest_priority = 1000;

/// Like a stream, an event may be destroyed while work on it is pending: the driver frees it afterwards.
using Event = std::shared_ptr<CUevent_st>;

Event make_event(CUevent_flags flags);

/// The stream's context must be current.
void enqueue(const Launch& launch, CUstream stream);

/// See `Device::concurrently`.
Launch in_forked_streams(const Context& context, std::vector<std::vector<Launch>> branches);

}  // namespace quadrel::device::cuda

#pragma once

#include <memory>

#include "comm/communicator.hpp"
#include "device/device.hpp"
#include "md/engine/core/tuning.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// The tuned engine, on any device. It keeps no reference to `system` or `state`.
///
/// On several ranks, each rank makes one, and all make the same calls in the same order. Every array that goes in or
/// comes out then has only the rank's share of the ids, and `analyse` must not be called. DistributedEngine
/// (distributed_engine.hpp) presents these engines as one.
std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning = {},
                                           comm::Communicator& communicator = comm::Communicator::alone());

}  // namespace quadrel::md

#pragma once

#include <memory>

#include "comm/communicator.hpp"
#include "device/device.hpp"
#include "md/engine/core/tuning.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// The tuned engine, on any device. It keeps no reference to `system` or `state`.
///
/// On several ranks, each makes one and calls it alike. Then every array that goes in or comes out has only the rank's
/// share of the ids, and there is no `analyse`. md/domain makes one engine of them.
std::unique_ptr<Engine> make_device_engine(std::shared_ptr<device::Device> device, Precision precision,
                                           const System& system, const State& state, const Tuning& tuning = {},
                                           comm::Communicator& communicator = comm::Communicator::alone());

}  // namespace quadrel::md

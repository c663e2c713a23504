#pragma once

#include <vector>

#include "md/engine/constraints/network_solver.kernel.h"
#include "md/physics/constraints/constraint_networks.hpp"

namespace quadrel::md {

/// The tables of network_solver.kernel.h, for all blocks.
struct NetworkBlocks {
    std::vector<kernels::NetworkBlock> blocks;
    std::vector<kernels::NetworkSlot> slots;
    std::vector<kernels::NetworkLink> links;
    std::vector<std::uint32_t> ends;
};

/// Packs small networks into blocks of up to `block_size` atoms, and cuts larger ones into pieces whose halos make them
/// about that size. Halos and rounds are fitted to the angles between the links at `positions`, which are by id.
/// Members are numbered through the networks in their order.
NetworkBlocks make_network_blocks(const std::vector<ConstraintNetwork>& networks, const System& system,
                                  const std::vector<Vec3>& positions, std::size_t block_size);

}  // namespace quadrel::md

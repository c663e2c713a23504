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
    std::vector<kernels::Coupling> couplings;
};

/// The couplings grow with the square of the links on an atom. No molecule comes near this.
inline constexpr std::size_t most_links_on_an_atom = 64;

/// Packs small networks into blocks of up to `block_size` atoms and links, and cuts larger ones into pieces whose halos
/// make them about that size. Halos and rounds are fitted to the angles between the links at `positions`, which are by
/// id. Members are numbered through the networks in their order. Each block's `first_work` is left at zero.
NetworkBlocks make_network_blocks(const std::vector<ConstraintNetwork>& networks, const System& system,
                                  const std::vector<Vec3>& positions, std::size_t block_size);

}  // namespace quadrel::md

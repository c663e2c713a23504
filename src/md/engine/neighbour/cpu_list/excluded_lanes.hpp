#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/engine/neighbour/exclusions.kernel.h"

namespace quadrel::kernels {

/// Turns an atom's exclusions into lane masks for the CPU's neighbour lists (neighbour/cpu_kernels.hpp): it finds the
/// slots of a tile halo that hold the atom's excluded partners. A thread may have only one ExcludedLanes at a time,
/// since they share a thread-local table.
class ExcludedLanes {
public:
    ExcludedLanes(const Atoms& atoms, std::span<const uint> entries, uint lanes_in_cluster, EXCLUSION_PARAMETERS);
    ExcludedLanes(const ExcludedLanes&) = delete;
    ExcludedLanes& operator=(const ExcludedLanes&) = delete;
    ~ExcludedLanes();

    /// For each cluster of the halo, the mask of the lanes that the atom in `own_slot` excludes. The masks are valid
    /// until the next call. Call this only for a molecular system; it is quickest if the slots come in rising order.
    const std::uint16_t* for_slot(uint own_slot);

private:
    [[nodiscard]] uint id_in(uint slot) const;
    void bar(uint slot);

    const Atoms& atoms_;
    std::span<const uint> entries_;
    uint lanes_;
    const uint* pattern_numbers_;
    const ExclusionPattern* patterns_;
    const uint* partner_offsets_;
    /// For each slot, the next slot of the same atom, which may have several periodic images. Empty unless molecular.
    std::vector<uint> next_slots_;
    std::vector<std::uint16_t> masks_;
    std::vector<uint> touched_;  ///< the clusters whose masks are not zero
};

}  // namespace quadrel::kernels

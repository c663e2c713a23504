#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/engine/neighbour/exclusions.kernel.h"

namespace quadrel::kernels {

/// The slots of a halo that an atom's list must hide on the CPU: those of its excluded partners.
/// A thread has one at a time.
class ExcludedLanes {
public:
    ExcludedLanes(const Atoms& atoms, std::span<const uint> entries, uint lanes_in_cluster, EXCLUSION_PARAMETERS);
    ExcludedLanes(const ExcludedLanes&) = delete;
    ExcludedLanes& operator=(const ExcludedLanes&) = delete;
    ~ExcludedLanes();

    /// In molecules only: a mask for each cluster, valid until the next call. It is quickest for slots in order.
    const std::uint16_t* for_slot(uint own_slot);

private:
    [[nodiscard]] uint id_in(uint slot) const;
    [[nodiscard]] std::span<const uint> partners_of(uint slot) const;
    void bar(uint slot);

    const Atoms& atoms_;
    std::span<const uint> entries_;
    uint lanes_;
    const ExclusionRange* partner_exclusion_ranges_;
    const uint* partner_ids_;
    std::vector<uint> next_slots_;  ///< of the same atom, which may have several images; empty unless molecular
    std::vector<std::uint16_t> masks_;
    std::vector<uint> touched_;  ///< the clusters whose masks are not zero
};

}  // namespace quadrel::kernels

#pragma once

#include <memory>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/neighbour/plan.hpp"
#include "md/engine/neighbour/prefix_sum.hpp"
#include "md/engine/neighbour/sort.kernel.h"

namespace quadrel::md {

/// The grid indices of the tiles that a rank owns. Forces in the inner tiles can be computed while the positions of
/// ghosts are still being exchanged.
struct OwnTiles {
    std::vector<std::uint32_t> inner;  ///< with no ghost in their tile halos
    std::vector<std::uint32_t> outer;
};

/// The scratch arrays of a sort, each with an element for every atom. On one rank they may borrow the memory of the
/// neighbour lists, which are stale during a sort.
struct SortScratch {
    static constexpr std::size_t bytes_per_atom =
        sizeof(kernels::CellSlot) + sizeof(kernels::SortEntry) + sizeof(kernels::Index3);

    device::Buffer<kernels::CellSlot> cell_slots;
    /// After a sort, entry i names an atom of the cell that holds atom i, though not always atom i itself.
    device::Buffer<kernels::SortEntry> sort_entries;
    device::Buffer<kernels::Index3> spare_images;
};

/// The cell list. It keeps the atoms' arrays sorted by the cells of a grid, with the kernels of
/// neighbour/sort.kernel.h, as the first part of each rebuild. Searches then find a cell's atoms through `starts()`.
class Cells {
public:
    Cells(const DeviceAtoms& atoms, const CellPlan& plan);

    /// The launch that renews `shifts()`. It must run before the first sort, and whenever the box has changed.
    [[nodiscard]] device::Launch follow_box() const;

    /// The bytes of device memory that a grid takes, besides those of the atoms and the SortScratch.
    static double bytes_for(const kernels::Grid& grid, std::size_t atoms);

    /// Grows the per-atom buffers, `own_scratch()` among them, to the atoms' capacity. Call this when the number of
    /// atoms has changed, and before the first sort that uses `own_scratch()` as its scratch.
    void reserve();
    [[nodiscard]] const SortScratch& own_scratch() const { return own_scratch_; }

    /// The launches that open a rebuild. They sort if the lists are stale, and otherwise do nothing.
    [[nodiscard]] std::vector<device::Launch> sort(const SortScratch& scratch) const;

    // The first two launches of `sort`, which the domain decomposition also runs alone. The second finds each atom's
    // cell, and fills `counts()` and the scratch's `cell_slots` and `spare_images`.
    [[nodiscard]] device::Launch find_top_speed() const;
    [[nodiscard]] device::Launch count(const SortScratch& scratch) const;
    [[nodiscard]] const device::Buffer<std::uint32_t>& counts() const { return by_cell_.counts(); }

    [[nodiscard]] const kernels::Grid& grid() const { return grid_; }
    [[nodiscard]] double half_skin() const { return half_skin_; }

    /// The skin for a search of the cells. Its margin covers the round-off of a cell's width in fp32.
    [[nodiscard]] double search_skin() const { return 2.0001 * half_skin_; }

    /// Each cell's first atom, and after the last cell the number of atoms.
    [[nodiscard]] const device::Buffer<std::uint32_t>& starts() const { return by_cell_.starts(); }

    /// The periodic shift vector for each code of a halo entry (see neighbour/grid.kernel.h).
    [[nodiscard]] const device::Buffer<Vec3>& shifts() const { return shifts_; }

private:
    const DeviceAtoms& atoms_;
    kernels::Grid grid_;
    double half_skin_;
    std::shared_ptr<device::Program> program_;

    PrefixSum by_cell_;
    device::Buffer<Vec3> shifts_;
    device::Buffer<std::uint32_t> spare_atom_classes_;
    SortScratch own_scratch_;
};

}  // namespace quadrel::md

#pragma once

#include <memory>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/neighbour/plan.hpp"
#include "md/engine/neighbour/sort.kernel.h"

namespace quadrel::md {

device::Source sort_source();

/// The indices of a rank's tiles.
struct OwnTiles {
    std::vector<std::uint32_t> inner;  ///< with no ghost in their halos
    std::vector<std::uint32_t> outer;
};

/// What a sort needs only while it runs.
struct SortScratch {
    static constexpr std::size_t bytes_per_atom =
        sizeof(kernels::CellSlot) + sizeof(kernels::SortEntry) + sizeof(kernels::Index3);

    device::Buffer<kernels::CellSlot> cell_slots;
    device::Buffer<kernels::SortEntry> sort_entries;  ///< afterwards, each lies in the cell of the atom at its place
    device::Buffer<kernels::Index3> spare_images;
};

/// Keeps the atoms sorted into the cells of a grid.
class Cells {
public:
    Cells(const DeviceAtoms& atoms, const CellPlan& plan);

    /// Call this before the first sort, and whenever the torus has changed.
    void follow(const kernels::Lattice& torus) const;

    /// The device memory that a grid takes, beside that of the atoms and the SortScratch.
    static double bytes_for(const kernels::Grid& grid, std::size_t atoms);

    /// Call this when the number of atoms has changed, and before a sort that is to have no room but its own.
    void make_room();
    [[nodiscard]] const SortScratch& own_room() const { return own_room_; }

    /// The launches that open a rebuild. They sort if the lists are stale, and otherwise do nothing.
    [[nodiscard]] std::vector<device::Launch> sort(const SortScratch& room) const;

    /// The one of those that finds the cells. It leaves the counts, the arrivals and the spare images.
    [[nodiscard]] device::Launch count(const SortScratch& room) const;
    [[nodiscard]] const device::Buffer<std::uint32_t>& counts() const { return counts_; }

    [[nodiscard]] const kernels::Grid& grid() const { return grid_; }
    [[nodiscard]] double half_skin() const { return half_skin_; }

    /// Each cell's first atom, and after the last cell the number of atoms.
    [[nodiscard]] const device::Buffer<std::uint32_t>& starts() const { return starts_; }

    /// The vector for each code of a halo entry.
    [[nodiscard]] const device::Buffer<Vec3>& shifts() const { return shifts_; }

private:
    const DeviceAtoms& atoms_;
    kernels::Grid grid_;
    double half_skin_;
    std::shared_ptr<device::Program> program_;
    device::Shape scan_shape_;

    device::Buffer<std::uint32_t> counts_;
    device::Buffer<std::uint32_t> starts_;
    device::Buffer<std::uint32_t> span_sums_;
    device::Buffer<Vec3> shifts_;
    device::Buffer<std::uint32_t> spare_atom_classes_;
    SortScratch own_room_;
};

}  // namespace quadrel::md

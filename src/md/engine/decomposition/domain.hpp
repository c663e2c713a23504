#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "md/engine/core/device_totals.hpp"
#include "md/engine/decomposition/domain_program.kernel.h"
#include "md/engine/decomposition/ghosts.hpp"

namespace quadrel::md {

device::Source domain_source();

/// One rank's part of a domain decomposition: which atoms it owns, and of which it has ghosts.
///
/// All ranks have the same cells and tiles. Each owns some tiles with the atoms in them, and holds ghosts of the atoms
/// around them: exact copies, sorted in among its own atoms. So the kernels see the system as a single rank would, only
/// with the far cells empty. Atoms migrate to their new owners at rebuilds.
///
/// Tiles are shared out by their work, which is counted and never timed, so that a run repeats bit for bit. The unit of
/// work is one listed pair.
class Domain {
public:
    /// `atom_work` is that of an atom's step, beside its pairs and bonded terms.
    Domain(DeviceAtoms& atoms, std::uint32_t atom_work);

    /// Starts over with these cells, which must outlive their use here; no tile has an owner yet. With `sees_all`,
    /// every rank has a ghost of every atom that it does not own.
    void adopt(const Cells& cells, bool sees_all);

    [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }

    /// Takes over the decomposition of an earlier run, if it is for these numbers of tiles and ranks, and otherwise
    /// does nothing.
    void restore(const Decomposition& decomposition);

    // The ghost layer is as deep as a tile halo. `widen` adds a layer of cells, for bonded terms and constraints that
    // reach further, and `narrow` takes all added layers away.
    void widen();
    void narrow();

    // A rebuild calls these three in order, and sorts the atoms and makes the lists before the last. `find_owners`
    // finds each atom's cell, and shares out the tiles if they have no owners yet, or if `may_repartition` and the load
    // is uneven. `migrate` sends each atom, with its carried fields, to its owner and to the ranks that need a ghost of
    // it. `link_ghosts` is `Ghosts::link`.
    void find_owners(bool may_repartition);
    void migrate();
    void link_ghosts(const NeighbourLists* lists);

    /// A rank has the topology of its *residents*: the atoms that lay in its tiles, or in the next cells, when it last
    /// fetched any. That serves until an atom has crossed a whole cell, which in water takes hundreds of steps.
    ///
    /// This follows `migrate`. If any rank now owns an atom that is not its resident, all choose their residents anew,
    /// and this returns their ids in rising order.
    [[nodiscard]] std::optional<std::vector<std::uint32_t>> renew_residents();

    /// By tile of the grid. During a rebuild, force terms add to this the work that they have in this rank's tiles.
    [[nodiscard]] const device::Buffer<std::uint32_t>& tile_work() const { return tile_work_; }

    /// Counts the work in this rank's tiles, for the next `find_owners`. This follows a rebuild that has not
    /// overflowed.
    void count_work(const NeighbourLists* lists);

    /// This rank's tiles. The inner ones have no ghost in their tile halos, so their forces need not wait for the
    /// ghosts' positions.
    [[nodiscard]] OwnTiles own_tiles() const { return atoms_.size() > 0 ? own_tiles_ : OwnTiles{}; }

    [[nodiscard]] Ghosts& ghosts() { return ghosts_; }

    // The launches of the kernels with these names.
    [[nodiscard]] device::Launch foresee_stale_lists() const;
    [[nodiscard]] device::Launch step_own_atoms() const;
    [[nodiscard]] device::Launch measure_own_atoms(const DeviceTotals& totals) const;

private:
    [[nodiscard]] kernels::DomainLayout layout() const;
    [[nodiscard]] bool is_uneven() const;
    [[nodiscard]] std::vector<std::int64_t> weigh_all_tiles() const;
    void take_owners(std::vector<int> owners);

    /// Follows a change of the owners or of the ghost layer's depth, on all ranks together.
    void find_neighbours();

    template <class Kernel, class... Arguments>
    [[nodiscard]] device::Launch bind(Kernel kernel, std::size_t items, const Arguments&... rest) const {
        return atoms_.bind(*program_, kernel, atoms_.device().shape_for_items(items), rest...);
    }

    DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    Ghosts ghosts_;
    const Cells* cells_ = nullptr;
    bool sees_all_ = false;

    Decomposition decomposition_;
    OwnTiles own_tiles_;
    device::Buffer<int> owners_;
    device::Buffer<int> peers_;
    device::Buffer<std::uint32_t> bits_of_ranks_;
    device::Buffer<std::uint32_t> rank_sets_;
    SendRecvBuffers<kernels::MigratingAtom> migrants_;
    FieldMessages field_messages_;
    device::Buffer<char> is_resident_;  ///< by id; empty until the first `renew_residents`
    device::Buffer<std::uint32_t> has_stranger_;

    std::uint32_t atom_work_;
    device::Buffer<std::uint32_t> tile_work_;
    std::vector<std::int64_t> counted_work_;  ///< by tile of the grid: this rank's, at the last rebuild

    PartialSums<kernels::Sums> own_sums_;
};

}  // namespace quadrel::md

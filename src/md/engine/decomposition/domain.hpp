#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "md/engine/decomposition/exchanger.hpp"
#include "md/engine/decomposition/migration.kernel.h"
#include "md/engine/neighbour/cells.hpp"

namespace quadrel::md {

device::Source domain_source();

/// One rank's part of a domain decomposition: which atoms it owns, and how its ghosts are kept up to date.
///
/// All ranks have the same cells and tiles. Each owns some tiles with the atoms in them, and holds ghosts of the atoms
/// around them: exact copies, sorted in among its own atoms. So the kernels see the system as a single rank would, only
/// with the far cells empty. Neighbour lists are full lists, so no force has to travel back. Atoms migrate to their new
/// owners at rebuilds.
class Domain {
public:
    using Arrays = std::vector<device::Buffer<double>>;  ///< each laid out as kernels::Vectors
    using Fields = std::vector<const AtomField*>;

    explicit Domain(DeviceAtoms& atoms);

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
    void narrow() { decomposition_.extra_cells = 0; }

    // A rebuild calls these three in order, and sorts the atoms before the last. `find_owners` finds each atom's cell,
    // and shares out the tiles if they have no owners yet, or if `may_repartition` and the load is uneven. `migrate`
    // sends each atom, with its carried fields, to its owner and to the ranks that need a ghost of it. `link_ghosts`
    // tells the owners where the sort has put the ghosts.
    void find_owners(bool may_repartition);
    void migrate();
    void link_ghosts();

    /// This rank's tiles. The inner ones have no ghost in their tile halos, so their forces need not wait for `share`.
    [[nodiscard]] OwnTiles own_tiles() const;

    /// The ghost exchange: copies the values that the atoms have in `arrays` to their ghosts on other ranks. It starts
    /// and finishes in host callbacks. `meanwhile` runs between the two, and must not need the ghosts' values.
    [[nodiscard]] device::Launch share(const Arrays& arrays, device::Launch meanwhile = {});

    /// The same for per-atom fields, in one host callback.
    [[nodiscard]] device::Launch share_fields(const Fields& fields);

    [[nodiscard]] Exchanger& exchanger() { return exchanger_; }

    /// One link for each ghost that another rank has of one of this rank's atoms.
    [[nodiscard]] const device::Buffer<kernels::GhostLink>& outward_links() const { return links_.receive_buffer; }
    [[nodiscard]] std::uint32_t outward_link_count() const { return links_.received.foreign(); }

private:
    [[nodiscard]] kernels::DomainLayout layout() const;
    [[nodiscard]] device::Shape by_atom() const { return atoms_.device().shape_for_items(atoms_.size()); }
    /// Whether the fullest rank had over 3% more atoms than the mean at the last rebuild.
    [[nodiscard]] bool is_uneven() const;
    void take_owners(std::vector<int> owners);
    void forget_neighbour_ranks();
    void start_sharing(const Arrays& arrays);
    void finish_sharing(const Arrays& arrays);

    /// Calls `visit` with the arguments of FIELD_PARAMETERS, for each field in turn.
    static void for_each_field(const Fields& fields, const device::Buffer<std::uint64_t>& message, const auto& visit);

    /// Delivers `outgoing_fields_` as `incoming_fields_`, once `pack` has been called for each field as by
    /// `for_each_field`.
    void send_fields(const Fields& fields, const RankCounts& sent, const RankCounts& received, const auto& pack);

    template <class Kernel, class... Arguments>
    void run(Kernel kernel, std::size_t items, const Arguments&... rest) const {
        atoms_.device().run(atoms_.bind(*program_, kernel, atoms_.device().shape_for_items(items), rest...));
    }

    DeviceAtoms& atoms_;
    std::shared_ptr<device::Program> program_;
    Exchanger exchanger_;
    const Cells* cells_ = nullptr;
    bool sees_all_ = false;

    Decomposition decomposition_;
    std::int64_t own_atoms_ = 0;  ///< without ghosts, at the last rebuild
    device::Buffer<int> owners_;
    device::Buffer<char> is_private_;
    SendRecvBuffers<kernels::MigratingAtom> migrants_;
    SendRecvBuffers<kernels::GhostLink> links_;  ///< sent by the ranks that have the ghosts to the atoms' owners
    device::Buffer<Vec3> outgoing_;
    device::Buffer<Vec3> incoming_;
    device::Buffer<std::uint64_t> outgoing_fields_;
    device::Buffer<std::uint64_t> incoming_fields_;
};

}  // namespace quadrel::md

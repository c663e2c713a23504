#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "md/engine/decomposition/exchanger.hpp"
#include "md/engine/decomposition/migration.kernel.h"
#include "md/engine/neighbour/cells.hpp"

namespace quadrel::md {

device::Source domain_source();

/// One rank's part of a system that is split over several.
///
/// All ranks have the same cells and tiles. Each owns some tiles with the atoms in them, and holds ghosts of the atoms
/// around them: exact copies, sorted in among its own. So the kernels see the system as one rank would, only with the
/// far cells empty. Lists are full, so no force has to travel back. Atoms change hands at rebuilds.
class Domain {
public:
    using Arrays = std::vector<device::Buffer<double>>;  ///< laid out as kernels::Vectors

    explicit Domain(DeviceAtoms& atoms);

    /// Starts over with these cells, which must outlive their use. With `sees_all`, every atom has a ghost everywhere.
    void adopt(const Cells& cells, bool sees_all);

    [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }

    /// Takes the borders of an earlier run, if they are for these tiles and ranks.
    void restore(const Decomposition& decomposition);

    // For terms and constraints that reach beyond the halo.
    void widen();
    void narrow() { decomposition_.extra_cells = 0; }

    // A rebuild calls these in order, and sorts before the last.
    void find_owners(bool may_repartition);
    void migrate();
    void link_ghosts();

    [[nodiscard]] OwnTiles own_tiles() const;

    /// Gives the ghosts the values of their atoms, in interludes. Work that needs no ghosts may be done `meanwhile`.
    [[nodiscard]] device::Launch share(const Arrays& arrays, device::Launch meanwhile = {});

    /// Runs a kernel with ATOM_PARAMETERS, LAYOUT_PARAMETERS, the rest, the arrivals and PACK_PARAMETERS, just before
    /// `migrate`.
    template <class Record>
    void send_with_atoms(SendRecvBuffers<Record>& buffers, device::Program& program, auto kernel, const auto&... rest) {
        exchanger_.exchange(buffers, [&](const auto&... packing) {
            return atoms_.bind(program, kernel, by_atom(), layout(), owners_, is_private_, rest...,
                               cells_->own_room().cell_slots, packing...);
        });
    }

    [[nodiscard]] Exchanger& exchanger() { return exchanger_; }

    /// To the ghosts that others have of this rank's atoms.
    [[nodiscard]] const device::Buffer<kernels::GhostLink>& outward_links() const { return links_.receive_buffer; }
    [[nodiscard]] std::uint32_t outward_link_count() const { return links_.received.foreign(); }

private:
    [[nodiscard]] kernels::DomainLayout layout() const;
    [[nodiscard]] device::Shape by_atom() const { return atoms_.device().shape_for_items(atoms_.size()); }
    [[nodiscard]] bool is_uneven() const;
    void take_owners(std::vector<int> owners);
    void forget_neighbour_ranks();
    void start_sharing(const Arrays& arrays);
    void finish_sharing(const Arrays& arrays);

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
    std::int64_t own_atoms_ = 0;  ///< at the last rebuild
    device::Buffer<int> owners_;
    device::Buffer<char> is_private_;
    SendRecvBuffers<kernels::MigratingAtom> migrants_;
    SendRecvBuffers<kernels::GhostLink> links_;  ///< sent by the ranks that have the ghosts
    device::Buffer<Vec3> outgoing_;
    device::Buffer<Vec3> incoming_;
};

}  // namespace quadrel::md

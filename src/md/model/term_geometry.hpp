// Where the atoms of a term lie in a periodic box, by the term's `Imaging`.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

/// The vectors that terms measure. It refers to the topology and the positions, which must outlive it.
class TermGeometry {
public:
    TermGeometry(const Topology& topology, const Box& box, const std::vector<Vec3>& positions);

    /// From one atom to another.
    [[nodiscard]] Vec3 between(std::uint32_t from, std::uint32_t to, Imaging imaging) const;

    /// From a restraint's position to its atom.
    [[nodiscard]] Vec3 offset_of(const Restraint& restraint) const;

    /// Where non-periodic terms see an atom: its position, less its `Topology::laps`.
    [[nodiscard]] Vec3 in_whole_molecule(std::uint32_t id) const;

private:
    [[nodiscard]] const Images& images_for(Imaging imaging) const {
        return imaging == Imaging::own_box ? own_images_ : images_;
    }

    const std::vector<Vec3>& laps_;
    const std::vector<Vec3>& positions_;
    Mat3 vectors_;
    Images images_;
    Images own_images_;
};

/// The pairs of atoms between which non-periodic terms and exclusions measure a vector. They may repeat.
std::vector<AtomIds<2>> non_periodic_links(const Topology& topology);

/// The groups of atoms that may change images only as one, since a non-periodic term would notice otherwise. A group
/// has the atoms of such terms, and all that is bonded to them.
class NonPeriodicGroups {
public:
    NonPeriodicGroups(const Topology& topology, std::size_t atoms);

    /// Calls `move_atoms`, which may move any of the `positions` by whole box vectors. Then puts each group together
    /// again, around where its first atom went; one with a non-periodic restraint goes back to that. Afterwards the
    /// positions give every term the value that it had, with no `Topology::laps`. They may be those of a range of ids
    /// that starts at `first_id`, if no group reaches out of it.
    void keep_through(const Box& box, std::vector<Vec3>& positions, const std::function<void()>& move_atoms,
                      std::size_t first_id = 0) const;

    struct Group {
        std::vector<std::uint32_t> ids;  ///< the lowest first
        bool is_restrained = false;
    };

    /// In the order of their lowest ids.
    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

private:
    std::vector<Group> groups_;
    std::vector<Vec3> laps_;
};

}  // namespace quadrel::md

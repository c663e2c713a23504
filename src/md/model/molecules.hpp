#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/box.hpp"
#include "md/model/pieces.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

/// Each atom's partners in a list of pairs. They are in rising order if the list is sorted, with the lower ids first.
class Partners {
public:
    Partners(const std::vector<AtomIds<2>>& pairs, std::size_t atoms);

    [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t id) const {
        return std::span(ids_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
    }

    /// Where each atom's partners start among the `ids`, with one more start at the end.
    [[nodiscard]] const std::vector<std::size_t>& starts() const { return starts_; }
    [[nodiscard]] const std::vector<std::uint32_t>& ids() const { return ids_; }

private:
    std::vector<std::size_t> starts_;
    std::vector<std::uint32_t> ids_;
};

/// Harmonic and FENE bonds, and constraints but for the longest side of a rigid triangle, which holds an angle. The
/// lower id is first, and the list is sorted and has no repeats.
std::vector<AtomIds<2>> bonded_pairs(const Topology& topology);

/// The same for a chemist: without any that lies opposite an obtuse angle of two others. That is how an OpenMM System
/// holds a Urey-Bradley term, and Amber a water's angle.
std::vector<AtomIds<2>> chemical_bonds(const Topology& topology);

/// The distance that holds two bonds of these lengths at an angle.
double third_side(double first, double second, double angle);

/// The groups of atoms that bonds, constraints and virtual sites connect, in the order of their lowest ids. An atom
/// that nothing holds is a molecule of its own.
class Molecules {
public:
    Molecules() = default;
    Molecules(const Topology& topology, std::size_t atoms);

    /// Only the `chosen` molecules. Their atoms are numbered anew, molecule by molecule in the order of `atoms_of`.
    [[nodiscard]] Molecules only(std::span<const std::uint32_t> chosen) const;

    [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }

    /// The lowest id comes first, and every other atom after one that it is connected to.
    [[nodiscard]] std::span<const std::uint32_t> atoms_of(std::size_t molecule) const {
        return std::span(order_).subspan(starts_[molecule], starts_[molecule + 1] - starts_[molecule]);
    }

    [[nodiscard]] std::size_t atom_count() const { return order_.size(); }

    /// The first molecule of these atoms, and the one after their last. No molecule may reach out of the range.
    [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> among(IdRange ids) const;

    /// Moves atoms by whole box vectors so that no bond crosses a face. A molecule's first atom stays where it is.
    /// A network that is bonded to its own image has to stay cut somewhere. The positions may be those of a range
    /// of ids that starts at `first_id`, if no molecule reaches out of it.
    void make_whole(const Box& box, std::vector<Vec3>& positions, std::size_t first_id = 0) const;

private:
    std::vector<std::uint32_t> order_;      ///< the atoms, molecule by molecule
    std::vector<std::uint32_t> starts_{0};  ///< of each molecule in `order_`, and the end
    std::vector<std::uint32_t> anchors_;    ///< by id: the earlier atom that it is connected to; itself for the first
};

}  // namespace quadrel::md

// Constraints of any shape, on the host. Stars and triangles are constraint groups, which have solvers of their own;
// see constraint_groups.hpp. Any other set of atoms that constraints join is a network: a chain, a ring, a rigid body,
// or a whole protein with all its bonds held.
#pragma once

#include <span>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

struct ConstraintNetwork {
    std::vector<std::uint32_t> atoms;  ///< ids. Each but the first comes after its anchor.

    /// For each of the `atoms`, the place among them of one that a constraint joins it to: a spanning tree.
    std::vector<std::uint32_t> anchors;

    std::vector<Constraint> links;  ///< the constraints, which name atoms by their places in `atoms`
};

/// In the order of their lowest ids.
std::vector<ConstraintNetwork> find_constraint_networks(const Topology& topology, std::size_t atoms);

inline std::vector<ConstraintNetwork> find_constraint_networks(const System& system) {
    return find_constraint_networks(system.topology, system.size());
}

/// The positions of a network's atoms, at the images that make it whole. `positions` are by id.
std::vector<Vec3> whole_positions(const ConstraintNetwork& network, const Images& images,
                                  std::span<const Vec3> positions);

/// Each atom's share of the network's mass. A frozen atom counts as all but infinitely heavy.
std::vector<double> mass_shares(const ConstraintNetwork& network, const System& system);

/// The links that follow from earlier ones, as the tenth of a rigid methane does. They would count as lost degrees of
/// freedom, and round-off in their lengths would leave the equations with no solution. `whole` is from
/// `whole_positions`. Only networks of up to `most_links_to_sift` are looked at.
std::vector<Constraint> redundant_links(const ConstraintNetwork& network, const std::vector<Vec3>& whole);

inline constexpr std::size_t most_links_to_sift = 500;

/// SHAKE and RATTLE for one network at given positions. They take one link after another until all hold, which is slow
/// but plain, and so an independent check of the devices' solver. Vectors are by place in the network.
class NetworkSolver {
public:
    /// `network` must outlive this.
    NetworkSolver(const ConstraintNetwork& network, const System& system, const Box& box,
                  std::span<const Vec3> positions);

    [[nodiscard]] const std::vector<Vec3>& positions() const { return whole_; }

    /// Corrects `moves` by impulses along the links, so that these have their lengths after them. Returns false if no
    /// such impulses are found.
    bool shake(std::vector<Vec3>& moves) const;

    /// Removes the part of `velocities` that would change the length of a link.
    void project(std::vector<Vec3>& velocities) const;

private:
    /// `residual_of` takes a link, its vector and the difference of the `vectors` at its ends. It returns what is
    /// missing from the dot product of that difference with the link's vector.
    template <class Residual>
    bool relax(std::vector<Vec3>& vectors, double tolerance, Residual residual_of) const;

    const ConstraintNetwork& network_;
    std::vector<Vec3> whole_;
    std::vector<double> inverse_masses_;
};

/// These two gather the vectors of a network's atoms from an array by id, and scatter them back.
std::vector<Vec3> members_of(const ConstraintNetwork& network, const std::vector<Vec3>& by_id);
void set_members(const ConstraintNetwork& network, const std::vector<Vec3>& members, std::vector<Vec3>& by_id);

/// The atoms of the link that `moves` leave furthest from its length, by id.
AtomIds<2> worst_link(const ConstraintNetwork& network, const std::vector<Vec3>& whole, const std::vector<Vec3>& moves);

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/axes.hpp"
#include "md/model/box.hpp"

namespace quadrel::md {

// Terms name atoms by id. Angles are in radians. A dihedral angle phi is IUPAC's: zero for cis.
template <std::size_t count>
using AtomIds = std::array<std::uint32_t, count>;

/// With the lower id first.
inline AtomIds<2> ordered(AtomIds<2> pair) {
    return {std::min(pair[0], pair[1]), std::max(pair[0], pair[1])};
}

template <class Item>
void sort_and_drop_repeats(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Between which periodic images of its atoms a term is measured. Terms with no such member take the nearest.
enum class Imaging : std::uint8_t {
    nearest,  ///< the nearest images in the system's box
    none,     ///< a non-periodic term: the unwrapped positions, less `Topology::laps`, however far apart they are
    own_box,  ///< the nearest images in `Topology::own_box`
};

/// U = stiffness / 2 (r - length)^2. If it `is_quartic`, as GROMOS's bond is, U = stiffness / 4 (r^2 - length^2)^2.
/// With a `steepness` a, it is Morse's bond of that stiffness at rest: U = stiffness / (2 a^2) (1 - exp(-a (r -
/// length)))^2.
struct HarmonicBond {
    AtomIds<2> atoms{};
    double stiffness = 0;
    double length = 0;
    Imaging imaging = Imaging::nearest;
    bool is_quartic = false;
    bool is_chemical = true;  ///< false for a spring of an elastic network or a Urey-Bradley term, if the file tells
    double steepness = 0;

    /// The second derivative of U at rest.
    [[nodiscard]] double curvature() const { return is_quartic ? 2 * stiffness * length * length : stiffness; }
};

/// U = -stiffness / 2 r0^2 ln(1 - (r / r0)^2), plus the repulsive part of a Lennard-Jones potential (WCA).
struct FeneBond {
    AtomIds<2> atoms{};
    double stiffness = 0;
    double r0 = 0;  ///< the greatest length
    double epsilon = 0;
    double sigma = 0;
};

/// U = stiffness / 2 (theta - angle)^2, at the middle atom.
struct HarmonicAngle {
    AtomIds<3> atoms{};
    double stiffness = 0;
    double angle = 0;
    Imaging imaging = Imaging::nearest;
};

/// U = c0 + c1 cos(theta) + c2 cos^2(theta). Restricted bending divides that by sin^2(theta), which keeps the angle
/// from becoming straight, where a dihedral through it would have no value.
struct CosineAngle {
    AtomIds<3> atoms{};
    std::array<double, 3> coefficients{};
    bool is_restricted = false;
};

inline constexpr int max_periodicity = 64;

/// U = amplitude (1 + cos(periodicity phi - phase)), proper or improper. The periodicity may be zero.
struct PeriodicTorsion {
    AtomIds<4> atoms{};
    double amplitude = 0;
    int periodicity = 0;
    double phase = 0;
    Imaging imaging = Imaging::nearest;
};

/// U = stiffness / 2 (phi - angle)^2, with the difference taken the short way round.
/// If it `is_unsigned`, as LAMMPS's improper is, U = stiffness / 2 (|phi| - angle)^2 for any `angle`.
struct HarmonicTorsion {
    AtomIds<4> atoms{};
    double stiffness = 0;
    double angle = 0;
    Imaging imaging = Imaging::nearest;
    bool is_unsigned = false;
};

/// Energies on a periodic grid of two dihedral angles, joined by bicubic splines.
/// `energies[i + size * j]` is at phi = 2 pi i / size and psi = 2 pi j / size.
struct CorrectionMap {
    std::size_t size = 0;  ///< at least 3
    std::vector<double> energies;
};

/// CMAP. The first four atoms give phi, and the last four psi.
struct TorsionPair {
    AtomIds<8> atoms{};
    std::uint32_t map = 0;
    Imaging imaging = Imaging::nearest;
};

/// A 1-4 pair with parameters of its own, and no cutoff:
/// U = repulsion / r^12 - attraction / r^6 + Coulomb::constant charge_product / r.
struct ScaledPair {
    AtomIds<2> atoms{};
    double repulsion = 0;
    double attraction = 0;
    double charge_product = 0;
    Imaging imaging = Imaging::nearest;
    bool excludes = true;  ///< it takes the place of the pair's usual forces; one of GROMACS's leaves that to the file
};

/// A share of what the force field gives any two such atoms, cutoffs included. Under PME the share is of q q / r.
struct WeightedPair {
    AtomIds<2> atoms{};
    double lennard_jones = 0;
    double coulomb = 0;
};

struct Constraint {
    AtomIds<2> atoms{};
    double length = 0;
};

/// A point with no mass that other atoms, its parents, carry; it passes its force to them. No parent is a site.
///
/// Three weighted sums of the parents' positions give an origin and two vectors, b and c. The site lies at
/// origin + across (b x c) + local.x X + local.y Y + local.z Z. There X is the unit vector along b, Z that along b x c,
/// and Y = Z x X. This covers the sites of OpenMM, GROMACS and CHARMM.
struct VirtualSite {
    /// A parent's weights in the three sums. Over all parents, the first add up to 1 and the others to 0.
    struct Weights {
        double origin = 0;
        double b = 0;
        double c = 0;
    };

    std::vector<std::uint32_t> atoms;  ///< the site, and then its parents
    std::vector<Weights> weights;      ///< by parent
    double across = 0;
    Vec3 local{};

    [[nodiscard]] std::span<const std::uint32_t> parents() const { return std::span(atoms).subspan(1); }

    /// Whether it lies at the origin, so that b and c do not matter.
    [[nodiscard]] bool is_linear() const { return across == 0 && local == Vec3{}; }

    /// The usual site of three parents, as in four- and five-site water. With b and c the second and the third parent
    /// as seen from the first, it lies at along_b b + along_c c + across (b x c) from the first.
    static VirtualSite on_triangle(AtomIds<4> atoms, double along_b, double along_c, double across = 0) {
        return {
            {atoms.begin(), atoms.end()}, {{1 - along_b - along_c, -1, -1}, {along_b, 1, 0}, {along_c, 0, 1}}, across};
    }
};

/// The restraints of one named [[restraint]]. Their own stiffnesses are multiplied by that of the set, which a stage
/// may change; see `Dynamics::stiffnesses`.
struct RestraintSet {
    std::string name;
    double stiffness = 0;  ///< in a stage that does not state it
};

/// The `set` of a restraint that belongs to none, and so always has its own stiffness.
inline constexpr std::uint32_t no_restraint_set = 0xFFFFFFFF;

/// A position restraint: U = stiffness / 2 max(0, d - flat_bottom)^2, where d is the distance from `position` along
/// `axes`.
struct Restraint {
    AtomIds<1> atoms{};
    double stiffness = 0;
    Vec3 position;
    Imaging imaging = Imaging::nearest;

    /// To `position` from the centre of its rigid body. A barostat scales that centre with the box, and not this arm.
    Vec3 arm{};

    Axes axes = all_axes;
    double flat_bottom = 0;
    std::uint32_t set = no_restraint_set;  ///< an index into `Topology::restraint_sets`
};

/// A restraint on an internal coordinate: the distance of two atoms, the angle of three or the dihedral of four.
/// U = stiffness / 2 d^2, where d is how far the coordinate lies outside the interval from `lower` to `upper`. A
/// dihedral is taken the short way round from the middle of that interval. Unlike a bond, it makes no molecule.
template <std::size_t count>
struct InternalRestraint {
    AtomIds<count> atoms{};
    double stiffness = 0;
    double lower = 0;
    double upper = 0;  ///< may be infinite, except for a dihedral
    Imaging imaging = Imaging::nearest;
    std::uint32_t set = no_restraint_set;
};

template <class Term>
Imaging imaging_of(const Term& term) {
    if constexpr (requires { term.imaging; }) return term.imaging;
    return Imaging::nearest;
}

/// What ties atoms into molecules.
struct Topology {
    std::vector<HarmonicBond> bonds;
    std::vector<FeneBond> fene_bonds;
    std::vector<HarmonicAngle> angles;
    std::vector<CosineAngle> cosine_angles;
    std::vector<HarmonicBond> urey_bradleys;  ///< their energy counts as that of angles
    std::vector<PeriodicTorsion> torsions;
    std::vector<HarmonicTorsion> impropers;
    std::vector<CorrectionMap> maps;
    std::vector<TorsionPair> torsion_pairs;
    std::vector<ScaledPair> scaled_pairs;
    std::vector<WeightedPair> weighted_pairs;
    std::vector<Restraint> restraints;
    std::vector<InternalRestraint<2>> distance_restraints;
    std::vector<InternalRestraint<3>> angle_restraints;
    std::vector<InternalRestraint<4>> dihedral_restraints;
    std::vector<RestraintSet> restraint_sets;

    /// Pairs that the force field passes over, among them weighted ones and scaled ones that exclude. In a System, the
    /// lower id is first, and the list is sorted and has no repeats.
    std::vector<AtomIds<2>> exclusions;

    /// Those of the `exclusions` whose correction under PME is non-periodic, as with `Imaging::none`. Sorted likewise.
    std::vector<AtomIds<2>> non_periodic_exclusions;

    /// By id, for non-periodic terms: how many of each box vector to take off an atom's unwrapped position, so that the
    /// molecules which the input has split across faces are whole. Empty if all are zero. Positions themselves are left
    /// as the input has them, so these hold for every later state of the run, and so for its checkpoints.
    std::vector<Vec3> laps;

    /// The box of periodic terms in a system that is otherwise open, as OpenMM allows. A System that has one has no
    /// non-periodic terms: in open space those are the same as `Imaging::nearest`.
    Box own_box;

    /// In a System, none follows from the others, and none joins two frozen atoms.
    std::vector<Constraint> constraints;
    std::vector<VirtualSite> sites;

    /// Calls `visit` with a pointer to each member that is a list whose items have `atoms`. That leaves out `maps`, the
    /// sets and the exclusions.
    template <class Visitor>
    static void for_each_member(Visitor visit) {
        using T = Topology;
        [&](auto... lists) { (visit(lists), ...); }(
            &T::bonds, &T::fene_bonds, &T::angles, &T::cosine_angles, &T::urey_bradleys, &T::torsions, &T::impropers,
            &T::torsion_pairs, &T::scaled_pairs, &T::weighted_pairs, &T::restraints, &T::distance_restraints,
            &T::angle_restraints, &T::dihedral_restraints, &T::constraints, &T::sites);
    }

    /// Calls `visit` with each of those lists.
    template <class Self, class Visitor>
    static void for_each_list(Self& self, Visitor visit) {
        for_each_member([&](auto list) { visit(self.*list); });
    }

    /// Calls `visit` with each term that has an `imaging`.
    template <class Self, class Visitor>
    static void for_each_imaged_term(Self& self, Visitor visit) {
        for_each_list(self, [&](auto& list) {
            if constexpr (requires { list.front().imaging; }) std::ranges::for_each(list, visit);
        });
    }

    [[nodiscard]] bool has_non_periodic_terms() const {
        bool found = !non_periodic_exclusions.empty();
        for_each_imaged_term(*this, [&](const auto& term) { found = found || term.imaging == Imaging::none; });
        return found;
    }

    [[nodiscard]] Imaging imaging_of_exclusion(AtomIds<2> pair) const {
        return std::ranges::binary_search(non_periodic_exclusions, pair) ? Imaging::none : Imaging::nearest;
    }

    /// For each of so many atoms, whether it is a virtual site.
    [[nodiscard]] std::vector<bool> site_flags(std::size_t atoms) const {
        std::vector<bool> flags(atoms);
        for (const VirtualSite& site : sites) flags[site.atoms[0]] = true;
        return flags;
    }

    [[nodiscard]] bool empty() const {
        bool has_terms = !exclusions.empty();
        for_each_list(*this, [&](const auto& list) { has_terms = has_terms || !list.empty(); });
        return !has_terms;
    }
};

}  // namespace quadrel::md

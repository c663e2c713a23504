#include "md/physics/bonded/restraints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "md/model/complexes.hpp"
#include "md/physics/integrate/directions.hpp"

namespace quadrel::md {
namespace {

/// More than a lipid has, and fewer than nearly any chain of a protein.
constexpr std::size_t least_atoms_of_macromolecule = 300;

using BoxAxes = std::array<bool, 3>;

/// Does the work of `find_rigid_bodies`, on a copy of the positions in which each molecule is whole.
class RigidBodies {
public:
    RigidBodies(const System& system, const Box& box, std::vector<Vec3> positions, std::vector<Restraint>& restraints)
        : system_(system),
          box_(box),
          images_(box),
          molecules_(system.topology, system.size()),
          positions_(std::move(positions)),
          held_(molecules_.size()),
          bonded_round_(molecules_.size()) {
        molecules_.make_whole(box, positions_);
        std::vector<std::uint32_t> molecule_of(system.size());
        for (std::uint32_t molecule = 0; molecule < molecules_.size(); ++molecule) {
            for (const std::uint32_t id : molecules_.atoms_of(molecule)) molecule_of[id] = molecule;
        }
        for (Restraint& restraint : restraints) held_[molecule_of[restraint.atoms[0]]].push_back(&restraint);

        // A bond that still crosses a face, once its molecule is whole, closes a loop round the box.
        for (const auto& [a, b] : bonded_pairs(system.topology)) {
            const Vec3 laps = project(images_.to_fractions(), images_.laps_in(positions_[a] - positions_[b]));
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (std::abs(laps[axis]) > 0.5) bonded_round_[molecule_of[a]][axis] = true;
            }
        }
    }

    void set_arms() {
        std::vector<std::uint32_t> restrained;
        for (std::uint32_t molecule = 0; molecule < molecules_.size(); ++molecule) {
            if (!held_[molecule].empty()) restrained.push_back(molecule);
        }
        atom_size_ = mean_atom_size(system_, molecules_, restrained);
        for (const Complex& whole : gather(restrained, loose_contact)) {
            const bool is_one_body = reaches_round(whole) == BoxAxes{};
            const std::vector<Complex> bodies = is_one_body ? std::vector{whole} : bodies_within(whole);
            const Directions rigid = across(reaches_round(whole));
            const Vec3 centre = centre_of(whole);
            for (const Complex& body : bodies) set_arms(body, rigid.part_of(centre_of(body) - centre));
        }
    }

private:
    /// Groups the `chosen` molecules into complexes, and makes each whole. `contact_distance` is in atom
    /// sizes.
    std::vector<Complex> gather(std::span<const std::uint32_t> chosen, double contact_distance) {
        return gather_complexes(molecules_, chosen, box_, contact_distance * atom_size_, positions_);
    }

    /// The box vectors along which a complex joins its own periodic image, by contacts or by bonds.
    [[nodiscard]] BoxAxes reaches_round(const Complex& complex) const {
        BoxAxes axes = complex.percolates;
        for (const std::uint32_t molecule : complex.molecules) {
            for (std::size_t axis = 0; axis < 3; ++axis) axes[axis] = axes[axis] || bonded_round_[molecule][axis];
        }
        return axes;
    }

    /// The directions at right angles to these box vectors, in which a body that reaches round them can still be rigid.
    [[nodiscard]] Directions across(BoxAxes axes) const {
        std::vector<Vec3> vectors;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (axes[axis]) vectors.push_back(box_.vectors[axis]);
        }
        return Directions::across(vectors);
    }

    /// Splits a complex that reaches round the box into rigid bodies. Each finite complex of its macromolecules is one
    /// body, and every other molecule is a body of its own.
    std::vector<Complex> bodies_within(const Complex& whole) {
        std::vector<Complex> bodies;
        std::vector<std::uint32_t> large;
        for (const std::uint32_t molecule : whole.molecules) {
            if (molecules_.atoms_of(molecule).size() >= least_atoms_of_macromolecule) {
                large.push_back(molecule);
            } else {
                bodies.push_back({{molecule}});
            }
        }
        for (const Complex& complex : gather(large, close_contact)) {
            if (complex.is_finite()) {
                bodies.push_back(complex);
                continue;
            }
            for (const std::uint32_t molecule : complex.molecules) bodies.push_back({{molecule}});
        }
        return bodies;
    }

    /// The periodic image of a reference position that lies nearest its atom, and so belongs with the whole complex.
    [[nodiscard]] Vec3 point_of(const Restraint& restraint) const {
        const Vec3 atom = positions_[restraint.atoms[0]];
        return atom + images_.nearest(restraint.position - atom);
    }

    /// The mean of a complex's reference positions.
    [[nodiscard]] Vec3 centre_of(const Complex& complex) const {
        Vec3 sum;
        double count = 0;
        for (const std::uint32_t molecule : complex.molecules) {
            for (const Restraint* restraint : held_[molecule]) sum += point_of(*restraint);
            count += static_cast<double>(held_[molecule].size());
        }
        return sum / count;
    }

    void set_arms(const Complex& body, Vec3 arm_of_centre) {
        const Directions rigid = across(reaches_round(body));
        const Vec3 centre = centre_of(body);
        for (const std::uint32_t molecule : body.molecules) {
            for (Restraint* restraint : held_[molecule])
                restraint->arm = arm_of_centre + rigid.part_of(point_of(*restraint) - centre);
        }
    }

    const System& system_;
    Box box_;
    Images images_;
    Molecules molecules_;
    std::vector<Vec3> positions_;
    double atom_size_ = 0;

    // By molecule: its restraints, and the box vectors along which its bonds close a loop round the box.
    std::vector<std::vector<Restraint*>> held_;
    std::vector<BoxAxes> bonded_round_;
};

}  // namespace

void find_rigid_bodies(const System& system, const Box& box, std::vector<Vec3> positions,
                       std::vector<Restraint>& restraints) {
    RigidBodies(system, box, std::move(positions), restraints).set_arms();
}

void follow_box(const Box& from, const Box& to, std::vector<Restraint>& restraints) {
    if (from.vectors == to.vectors) return;
    const Mat3 to_fractions = reciprocal(from.vectors);
    for (Restraint& restraint : restraints) {
        const Vec3 centre = restraint.position - restraint.arm;
        restraint.position = combine(to.vectors, project(to_fractions, centre)) + restraint.arm;
    }
}

}  // namespace quadrel::md

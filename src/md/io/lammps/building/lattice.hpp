#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/vec3.hpp"
#include "md/io/lammps/command_words.hpp"

namespace quadrel::md {

/// The bounds of a box whose edges lie along the axes.
struct Extent {
    Vec3 lower;
    Vec3 upper;

    [[nodiscard]] std::array<Vec3, 8> corners() const;
    [[nodiscard]] Extent cut_to(const Extent& other) const;

    /// The least extent that has these points.
    static Extent around(std::span<const Vec3> points);
};

/// What LAMMPS's `lattice` sets: the sites that `create_atoms` fills, and the unit of most lengths in an input.
///
/// Whether a site on the surface of a region is inside it depends on the last bit of its position. So the arithmetic
/// here is in the order that gives LAMMPS's bits.
class LammpsLattice {
public:
    /// `lattice none 1`, the default.
    LammpsLattice() = default;

    /// From the words after `lattice`. Under `units lj` its scale is a number density.
    LammpsLattice(CommandWords words, bool scale_is_density, int dimensions);

    /// The extent of its cell along x, y and z, unless the keyword `spacing` says otherwise.
    [[nodiscard]] Vec3 spacing() const { return spacing_; }

    /// The sites of a cell, as fractions of its vectors. There are none under the style none.
    [[nodiscard]] const std::vector<Vec3>& basis() const { return basis_; }

    /// The position of a point whose coordinates count the cell's vectors.
    [[nodiscard]] Vec3 position_of(Vec3 coordinates) const;

    /// The whole coordinates of the cells that may have a site in this part of space, from the first to the last.
    [[nodiscard]] Extent cells_in(const Extent& space) const;

private:
    void read_keywords(CommandWords& words, bool is_custom, Vec3& origin, std::optional<Vec3>& spacing);

    static constexpr Mat3 axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

    std::vector<Vec3> basis_;
    Mat3 cell_ = axes;         ///< a1, a2 and a3
    Mat3 orientation_ = axes;  ///< the crystal's directions that lie along x, y and z
    double scale_ = 1;
    Vec3 offset_;
    Vec3 spacing_{1, 1, 1};
};

/// Each component of `a` times that of `b`.
inline Vec3 times_each(Vec3 a, Vec3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

}  // namespace quadrel::md

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/data_layout.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

/// A box as LAMMPS holds it, in its units.
struct LammpsBox {
    Vec3 lower;
    Vec3 upper;  ///< before the tilt. It may differ from `lower` plus the edges in its last bit.
    Mat3 vectors{};

    /// `tilt` is xy, xz and yz.
    static LammpsBox between(Vec3 lower, Vec3 upper, Vec3 tilt = {}) {
        const Vec3 edges = upper - lower;
        return {lower, upper, {Vec3{edges.x, 0, 0}, Vec3{tilt[0], edges.y, 0}, Vec3{tilt[1], tilt[2], edges.z}}};
    }

    [[nodiscard]] Vec3 tilt() const { return {vectors[1].x, vectors[2].x, vectors[2].y}; }

    /// The whole periods by which a point lies outside the box. `to_fractions` is from `Images`.
    [[nodiscard]] Vec3 laps_of(Vec3 point, const Mat3& to_fractions) const {
        const Vec3 s = project(to_fractions, point - lower);
        return {std::floor(s.x), std::floor(s.y), std::floor(s.z)};
    }
};

/// The atoms as LAMMPS holds them. Each list is in order of rising id.
struct LammpsIds {
    LammpsBox box;
    std::vector<std::int64_t> atoms;
    std::vector<std::int64_t> molecules;  ///< empty if the atom style has none

    /// As regions see them: in the file's units, and wrapped into the box. Empty for a general triclinic box.
    std::vector<Vec3> positions{};

    /// Ranks that give the order in which LAMMPS stores the atoms. Their ids follow from it once some are deleted.
    std::vector<std::int64_t> ranks{};
};

/// That of a sphere, in LAMMPS's units. The density of a point is its mass, and a disc weighs as much as a sphere.
double mass_of_sphere(double diameter, double density);

/// Reads the section Atoms into `structure` and `ids`, which have their box and species. Atoms come out in order of
/// rising id, and unwrapped by their image flags. `style` is the input's, if there is one.
void read_lammps_atoms(TextFile& file, DataSection& section, const DataHeader& header, std::optional<AtomStyle> style,
                       const LammpsUnits& units, Structure& structure, LammpsIds& ids);

/// The index of the atom whose id is one word of a section's row. Throws InputError if there is none.
std::uint32_t atom_in_row(const TextFile& file, const DataSection& section, std::size_t word,
                          const std::vector<std::int64_t>& ids);

/// Reads the section Velocities, in the order of `ids`, into the `structure` that has their atoms.
void read_lammps_velocities(TextFile& file, DataSection& section, const std::vector<std::int64_t>& ids,
                            const LammpsUnits& units, Structure& structure);

}  // namespace quadrel::md

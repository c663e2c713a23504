#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/data_layout.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

/// For each atom, in order of rising id.
struct LammpsIds {
    std::vector<std::int64_t> atoms;
    std::vector<std::int64_t> molecules;  ///< empty if the atom style has none

    /// As regions see them: in the file's units, and wrapped into the box. Empty for a general triclinic box.
    std::vector<Vec3> positions{};
};

/// Reads the section Atoms into `structure`, which has its box and species. Atoms come out in order of rising id, and
/// unwrapped by their image flags. `style` is the input's, if there is one.
LammpsIds read_lammps_atoms(TextFile& file, DataSection& section, const DataHeader& header,
                            std::optional<AtomStyle> style, const LammpsUnits& units, Structure& structure);

/// The index of the atom whose id is one word of a section's row. Throws InputError if there is none.
std::uint32_t atom_in_row(const TextFile& file, const DataSection& section, std::size_t word,
                          const std::vector<std::int64_t>& ids);

/// Reads the section Velocities, in the order of `ids`, into the `structure` that has their atoms.
void read_lammps_velocities(TextFile& file, DataSection& section, const std::vector<std::int64_t>& ids,
                            const LammpsUnits& units, Structure& structure);

}  // namespace quadrel::md

#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/bonded/molecules.hpp"
#include "md/io/lammps/pairs/styles.hpp"

namespace quadrel::md {

class LammpsPairs;

/// What an input has said by the time it reads a data file. What it has not said is taken from the file's own hints.
struct LammpsContext {
    std::optional<LammpsUnits> units;
    std::optional<AtomStyle> atom_style;
    LammpsPairs* pairs = nullptr;  ///< takes the pair coefficients, if the input has a pair style
    std::optional<int> dimensions;
    std::array<bool, 3> periodic{true, true, true};
    bool skip_coefficients = false;
};

/// Reads a LAMMPS data file for an input. Its bonds and the like go to `molecules`, which has the input's styles.
/// Species are named by their labels, or "1", "2" and so on.
Structure read_lammps_sections(const std::filesystem::path& path, const Units& units, const LammpsContext& context,
                               LammpsMolecules& molecules);

/// In LAMMPS the diameter of a sphere gives its mass, and only a granular pair style makes spheres touch. So under any
/// other they have no cores, unless the run file asks. With no pair style they are hard
/// spheres.
void settle_spheres(bool has_pair_style, const Place& place, Structure& structure);

/// What a data file tells of the input that it was written for.
struct LammpsHints {
    std::string units;  ///< empty if the title names none
    std::optional<PairStyle> pair_style;
};

LammpsHints read_lammps_hints(const std::filesystem::path& path);

/// Reads a LAMMPS data file that stands alone, so its Coeffs sections must name their styles.
Structure read_lammps_data(const std::filesystem::path& path, const Units& units, const LammpsContext& context = {});

}  // namespace quadrel::md

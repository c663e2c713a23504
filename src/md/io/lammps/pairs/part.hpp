#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "md/io/common/structure.hpp"
#include "md/io/eam/reader.hpp"
#include "md/io/lammps/pairs/styles.hpp"

namespace quadrel::md {

/// No forces yet, and LAMMPS's default rule of mixing.
inline StatedForces blank_lammps_forces() {
    StatedForces forces;
    forces.mixing = Mixing::geometric;
    return forces;
}

/// A pair style with its coefficients: the input's only one, or a part of a hybrid.
struct PairPart {
    PairStyle style;
    Place place;

    /// Its common cutoffs, its switch and what pair_modify has set. The pairs are in `numbers`.
    StatedForces forces = blank_lammps_forces();

    std::vector<double> settings{};             ///< of a formula
    std::map<TypePair, PairNumbers> numbers{};  ///< for each pair of types that it acts on
    std::map<TypePair, StatedCurve> tables{};

    ContactLaw contact_law{};

    std::vector<std::shared_ptr<const EamFile>> eam_files{};
    std::vector<EamChoice> eam_elements{};  ///< by type
};

/// The pair forces that several parts, or one that is not built in, add up to. `switched_off` has the pairs of types
/// that are given no style.
void combine_parts(std::span<const PairPart> parts, const std::set<TypePair>& switched_off, const LammpsUnits& units,
                   Structure& structure);

}  // namespace quadrel::md

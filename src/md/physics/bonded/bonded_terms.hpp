#pragma once

#include <vector>

#include "md/model/force_field.hpp"
#include "md/model/topology.hpp"
#include "md/physics/bonded/bonded.kernel.h"

namespace quadrel::md {

kernels::BondLaw law_of(const HarmonicBond& bond);
kernels::FeneLaw law_of(const FeneBond& bond);
kernels::AngleLaw law_of(const HarmonicAngle& angle);
kernels::CosineAngleLaw law_of(const CosineAngle& angle);
kernels::TorsionLaw law_of(const PeriodicTorsion& torsion);
kernels::ImproperLaw law_of(const HarmonicTorsion& torsion);
kernels::ScaledPairLaw law_of(const ScaledPair& pair, const Coulomb& coulomb);
kernels::RestraintLaw law_of(const Restraint& restraint);

struct MapTable {
    std::vector<kernels::MapLaw> laws;  ///< by `TorsionPair::map`
    std::vector<kernels::MapPatch> patches;
};

/// Bicubic patches, whose slopes at the grid points are those of periodic cubic splines.
MapTable map_table(const std::vector<CorrectionMap>& maps);

}  // namespace quadrel::md

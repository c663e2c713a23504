// Converts the bonded terms of a Topology to the parameters that the formulas in this folder take.
#pragma once

#include <vector>

#include "md/model/force_field.hpp"
#include "md/model/topology.hpp"
#include "md/physics/bonded/restraints.kernel.h"

namespace quadrel::md {

kernels::BondParams params_of(const HarmonicBond& bond);
kernels::FeneParams params_of(const FeneBond& bond);
kernels::AngleParams params_of(const HarmonicAngle& angle);
kernels::CosineAngleParams params_of(const CosineAngle& angle);
kernels::TorsionParams params_of(const PeriodicTorsion& torsion);
kernels::ImproperParams params_of(const HarmonicTorsion& torsion);
kernels::ScaledPairParams params_of(const ScaledPair& pair, const Coulomb& coulomb);
kernels::RestraintParams params_of(const Restraint& restraint);

template <std::size_t count>
kernels::IntervalParams params_of(const InternalRestraint<count>& restraint) {
    return {restraint.stiffness, restraint.lower, restraint.upper};
}

/// All of a topology's CMAPs, in the form that `map_forces` takes.
struct MapTable {
    std::vector<kernels::MapParams> all_params;  ///< by `TorsionPair::map`
    std::vector<kernels::MapPatch> patches;
};

/// Interpolates each map with bicubic patches, whose slopes at the grid points are those of periodic cubic splines.
MapTable map_table(const std::vector<CorrectionMap>& maps);

}  // namespace quadrel::md

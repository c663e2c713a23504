#pragma once

#include <cstddef>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::md {

/// A force field as the tile kernels take it.
struct PairArithmetic {
    /// Pairs are in fp64 whatever `precision` says if fp32 would lose them: see `suits_fp32`.
    PairArithmetic(const ForceField& force_field, Precision precision);

    bool double_precision;
    bool has_one_cutoff;  ///< whether all pairs act up to the cutoff of the charges, and none has a spline
    kernels::PairRules rules;
    std::vector<std::byte> table;  ///< LennardJonesTerms in that precision

    /// The local memory that pair/atom_list_forces.gpu.h needs for a slot.
    [[nodiscard]] std::size_t site_bytes() const;
};

/// Whether fp32 can hold the distances at which these atoms meet, and the products of their charges.
bool atoms_suit_fp32(const System& system);

}  // namespace quadrel::md

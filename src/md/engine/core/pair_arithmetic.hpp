#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::md {

/// The bytes of local memory that forces/pair/halo_buffer.gpu.h needs for each slot of a tile halo.
std::size_t halo_slot_bytes(std::size_t payload_fields, bool double_precision);

/// The table of LennardJonesTerms as one array.
std::vector<double> pair_table_numbers(const ForceField& force_field);

/// A force field's pair interactions in the form that the neighbour list kernels take, and the precision that they are
/// computed in.
struct PairArithmetic {
    /// Pairs are in fp64, whatever `precision` says, if the force field's numbers are beyond fp32: see `suits_fp32` in
    /// pair_arithmetic.cpp.
    PairArithmetic(const ForceField& force_field, Precision precision);

    bool double_precision;
    bool has_one_cutoff;  ///< whether all pairs act up to the cutoff of the charges, and none has a spline
    kernels::PairRules rules;
    std::vector<std::byte> table;  ///< LennardJonesTerms by pair of types, as doubles or floats by `double_precision`

    /// Those of force_field_program.gpu.h.
    [[nodiscard]] std::map<std::string, int> defines() const;

    /// For the payload of the force field's evaluator.
    [[nodiscard]] std::size_t halo_slot_bytes() const;
};

/// Whether fp32 can hold the distances at which these atoms meet, and the products of their charges.
bool atoms_suit_fp32(const System& system);

}  // namespace quadrel::md

// How the energy of md/model/alchemy.hpp is shared between the ordinary forces and those of the solute's own term.
//
// The ordinary forces see the solute with its charges scaled by c, and with no Lennard-Jones force on its environment.
// That gives c A + c^2 (B + the solute's Coulomb energy in a vacuum). The solute's term adds the soft core, and the
// share 1 - c^2 of that energy in a vacuum.
#pragma once

#include <span>
#include <vector>

#include "md/model/system.hpp"
#include "md/physics/alchemy/soft_core.kernel.h"

namespace quadrel::md {

/// The system that the ordinary forces see at this Coulomb coupling. The solute's atoms have new
/// types, after the others, and two of them share one only if they had the same type and the same charge.
System with_solute_apart(const System& system, double coulomb);

/// The force field's rules for the Lennard-Jones force alone, as `kernels::soft_core` takes them.
kernels::PairRules soft_core_rules(const ForceField& force_field);

kernels::SoftPair soft_pair(const ForceField& force_field, std::size_t first_type, std::size_t second_type);

/// The Coulomb forces within a solute. Its atoms are numbered as in `Alchemy::solute`.
class SoluteCharges {
public:
    explicit SoluteCharges(const System& system);

    /// For each ordered pair, row by row, the x of its energy x / r in a vacuum. Scaled 1-4 pairs count as zero, since
    /// they keep their own charges at every coupling.
    [[nodiscard]] const std::vector<double>& vacuum_products() const { return vacuum_products_; }

    /// The index of each atom's molecule. Within a molecule r is that of the unwrapped positions, and between two it is
    /// that of the nearest image.
    [[nodiscard]] const std::vector<std::uint32_t>& molecules() const { return molecules_; }

    /// From the second atom to the first, by that rule.
    [[nodiscard]] Vec3 separation(const Images& images, std::span<const Vec3> positions, std::size_t first,
                                  std::size_t second) const;

    /// B, but for what PME's mesh gives the solute alone.
    [[nodiscard]] double excess_over_vacuum(const Box& box, std::span<const Vec3> positions) const;

private:
    Coulomb coulomb_;
    kernels::PairRules rules_;
    std::vector<double> charges_;  ///< times the square root of Coulomb's constant
    std::vector<std::uint32_t> molecules_;
    std::vector<bool> is_excluded_;  ///< by pair
    std::vector<double> vacuum_products_;
};

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <cmath>

#include "md/model/implicit_solvent.hpp"
#include "md/physics/solvation/born_atoms.kernel.h"

namespace quadrel::md {

inline kernels::BornRules born_rules(const ImplicitSolvent& solvent) {
    double largest_rho = 0;
    double largest_scaled = 0;
    for (const BornAtom& atom : solvent.atoms) {
        largest_rho = std::max(largest_rho, atom.radius - solvent.offset);
        largest_scaled = std::max(largest_scaled, std::abs(atom.scaled_radius));
    }
    const double far = std::max(3 * largest_scaled, largest_rho + largest_scaled);
    return {1 / solvent.solute_dielectric,
            1 / solvent.solvent_dielectric,
            solvent.kappa,
            solvent.surface,
            solvent.neck_reach + 2 * solvent.offset,
            far * far,
            solvent.necks.empty() ? 0 : 1};
}

inline kernels::BornSphere born_sphere(const ImplicitSolvent& solvent, std::size_t id) {
    const BornAtom& atom = solvent.atoms[id];
    return {atom.radius, atom.radius - solvent.offset, atom.alpha, atom.beta, atom.gamma};
}

/// That of the atom of the first class, from one of the second. It has no height if the model has no necks.
inline Neck neck_between(const ImplicitSolvent& solvent, std::size_t own, std::size_t other) {
    return solvent.necks.empty() ? Neck{} : solvent.necks[own * solvent.neck_classes + other];
}

}  // namespace quadrel::md

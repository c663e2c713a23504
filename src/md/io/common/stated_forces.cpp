#include "md/io/common/stated_forces.hpp"

#include <cmath>

namespace quadrel::md {

double mix_lengths(Mixing rule, double a, double b) {
    if (a == b) return a;
    if (rule == Mixing::lorentz_berthelot) return (a + b) / 2;
    if (rule == Mixing::geometric) return std::sqrt(a * b);
    return std::pow((std::pow(a, 6) + std::pow(b, 6)) / 2, 1.0 / 6);
}

namespace {

/// Only LAMMPS files have given like pairs their own cutoffs at this point, and LAMMPS mixes those as it does sigma.
Cutoff mix_cutoffs(Mixing rule, const Cutoff& a, const Cutoff& b, const Cutoff& common) {
    const Cutoff& first = a ? a : common;
    const Cutoff& second = b ? b : common;
    if ((!a && !b) || !first || !second) return std::nullopt;
    return Stated<double>{mix_lengths(rule, first->value, second->value), (a ? a : b)->place};
}

}  // namespace

StatedPair mix(const StatedForces& forces, const StatedPair& a, const StatedPair& b) {
    StatedPair mixed;
    mixed.sigma = mix_lengths(forces.mixing, a.sigma, b.sigma);
    mixed.epsilon = std::sqrt(a.epsilon * b.epsilon);
    if (forces.mixing == Mixing::sixth_power && mixed.sigma > 0) {
        mixed.epsilon *= std::pow(a.sigma * b.sigma, 3) / std::pow(mixed.sigma, 6);
    }
    mixed.cutoff = mix_cutoffs(forces.mixing, a.cutoff, b.cutoff, forces.cutoff);
    mixed.coulomb_cutoff = mix_cutoffs(forces.mixing, a.coulomb_cutoff, b.coulomb_cutoff, forces.coulomb_cutoff);
    return mixed;
}

}  // namespace quadrel::md

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace quadrel::md {

/// An atom as a generalised Born model sees it. physics/solvation/generalized_born.kernel.h has the formulas.
struct BornAtom {
    double charge = 0;
    double radius = 0;         ///< R, the intrinsic radius
    double scaled_radius = 0;  ///< s, with which it descreens others
    double alpha = 0;          ///< these three rescale its integral
    double beta = 0;
    double gamma = 0;
    std::uint32_t neck_class = 0;  ///< atoms of one radius share one
};

inline constexpr double obc_offset = 0.009;

/// `screen` is the factor from its radius, less the offset, to s.
inline BornAtom obc2_atom(double charge, double radius, double screen) {
    return {charge, radius, screen * (radius - obc_offset), 1, 0.8, 4.85};
}

/// The solvent-excluded space between two spheres, as a bell-shaped function of their distance.
struct Neck {
    double distance = 0;  ///< d0, at which it peaks
    double height = 0;    ///< m0, times the model's scale
};

/// Generalised Born solvation, in nm and kJ/mol. All pairs count, with no cutoff and no exclusions.
struct ImplicitSolvent {
    std::string model;            ///< its name, such as "obc2"
    std::vector<BornAtom> atoms;  ///< by id
    double offset = 0;            ///< an atom's Born radius starts from its intrinsic radius less this

    /// By the class of the atom that is descreened, and then by that of the other. Empty if the model has none.
    std::vector<Neck> necks{};
    std::size_t neck_classes = 1;
    double neck_reach = 0;  ///< a neck counts up to this gap between the two spheres

    double solute_dielectric = 1;
    double solvent_dielectric = 78.5;
    double kappa = 0;    ///< the inverse Debye length of the salt
    double surface = 0;  ///< the energy of a unit area, times 4 pi; zero for no surface term
};

}  // namespace quadrel::md

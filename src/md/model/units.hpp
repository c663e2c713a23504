#pragma once

#include <string_view>

namespace quadrel::md {

/// The constants that tie a system of units together. In both systems, energy is mass times velocity squared.
struct Units {
    std::string_view name;
    double boltzmann;  ///< energy per unit of temperature
    double coulomb;    ///< 1 / (4 pi epsilon_0)
    double pressure;   ///< reported pressure per unit of energy density
    double angstrom;   ///< one length unit of an XYZ, PDB or DCD file
    double density;    ///< reported density per unit of mass over volume

    bool operator==(const Units&) const = default;
};

/// Numbers are taken as written.
inline constexpr Units reduced_units{"reduced", 1, 1, 1, 1, 1};

/// nm, ps, amu, kJ/mol, K, bar, e and g/cm^3, with the constants of CODATA 2018.
inline constexpr Units md_units{"md", 0.00831446261815324, 138.93545764438198, 16.605390671738466,
                                0.1,  1.66053906660e-3};

inline constexpr double electronvolt = 96.48533212331002;  ///< in kJ/mol

}  // namespace quadrel::md

#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "md/io/lammps/styles.hpp"
#include "md/model/topology.hpp"

// LAMMPS's styles of bonds, angles, dihedrals and impropers.

namespace quadrel::md {

struct TermKind {
    std::string_view name;
    std::size_t atoms;
};

inline constexpr std::array<TermKind, 4> term_kinds{{{"bond", 2}, {"angle", 3}, {"dihedral", 4}, {"improper", 4}}};

/// What the coefficients of one type come to, in the run's units.
struct TermType {
    Topology terms;              ///< their atoms are 0, 1, 2 and 3, for those of a row of the data file
    std::optional<double> rest;  ///< the length or angle at which fix shake holds it
    double weight_14 = 0;        ///< of the pair force that a CHARMM dihedral adds between its ends
};

/// Without an accelerator's suffix. Refuses an unsupported style by name.
std::string_view find_term_style(const TermKind& kind, std::string_view name, const Place& place);

/// From the numbers that follow the type in a row of Bond Coeffs, a bond_coeff command and so on.
TermType parse_term_type(const TermKind& kind, std::string_view style, std::span<const std::string_view> words,
                         const LammpsUnits& units, const Place& place);

}  // namespace quadrel::md

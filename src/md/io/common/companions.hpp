#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/place.hpp"

namespace quadrel::md {

/// The restraints that a GROMACS topology has under these defines, as in "-DPOSRES", and the set that they go into.
struct DefinedRestraints {
    Stated<std::string> defines;
    std::uint32_t set = 0;
};

/// A variable that is set from outside, as by LAMMPS's -var.
struct GivenVariable {
    std::string name;
    std::string value;
};

/// What the reader of a system's file may need beside that file. Each serves one format.
struct Companions {
    /// OpenMM States: the forces of a System depend on the global parameters that they were saved with.
    std::vector<std::filesystem::path> states{};

    std::optional<Stated<std::filesystem::path>> settings{};  ///< GROMACS's .mdp

    /// "none", "h-bonds" or "all-bonds", in place of the .mdp's. It decides which terms on virtual sites are kept.
    std::optional<std::string> constraints{};

    /// If there are any, they take the place of the restraints that the .mdp's own defines give.
    std::vector<DefinedRestraints> restraints{};

    std::vector<Stated<std::filesystem::path>> parameters{};  ///< CHARMM's, in the order in which they are read

    std::vector<Stated<GivenVariable>> variables{};  ///< for a LAMMPS input
};

}  // namespace quadrel::md

// What an .mdp says about the system itself. How it runs the system is for `quadrel init` to follow.
#pragma once

#include "md/io/common/stated_forces.hpp"
#include "md/io/gromacs/mdp.hpp"

namespace quadrel::md::gromacs {

/// Enters the cutoffs, the modifiers, the electrostatics and the dispersion correction.
void read_forces(const Mdp& mdp, StatedForces& forces, std::vector<std::string>& notes);

/// "none", "h-bonds" or "all-bonds".
std::string constraints_in(const Mdp& mdp);

/// Those of `include = -I...`, from the .mdp's own folder.
std::vector<std::filesystem::path> include_folders_in(const Mdp& mdp);

}  // namespace quadrel::md::gromacs

#pragma once

#include <optional>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Gives the structure the solvent that `implicit` in [forces] asks for, or changes or removes that of its file.
void apply_implicit_table(const Setting& run_file, Structure& structure);

/// Refuses a solvent that does not suit the finished system.
void check_implicit_solvent(const Stated<ImplicitSolvent>& solvent, const System& system);

}  // namespace quadrel::md

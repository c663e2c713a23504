// LAMMPS's flat walls. Each function takes the words after the fix's style.
#pragma once

#include <string_view>
#include <vector>

#include "md/io/lammps/building/system.hpp"

namespace quadrel::md {

/// Whether Quadrel has a wall of this style.
bool is_wall_fix(std::string_view style);

/// For any of them but wall/gran.
std::vector<Wall> read_wall_fix(std::string_view style, CommandWords& words, LammpsSystem& system);

std::vector<GranularWall> read_granular_walls(CommandWords& words, LammpsSystem& system);

}  // namespace quadrel::md

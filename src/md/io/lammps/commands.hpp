#pragma once

#include "md/io/lammps/script.hpp"

namespace quadrel::md {

inline constexpr std::string_view advice_to_write_data =
    "let LAMMPS build the system and save it with write_data, and read that with read_data";

/// For a command that the reader does not carry out. Unless it is only about running or output, it would change the
/// system, and is refused by name; so is a keyword that would.
void require_harmless(LammpsScript& script);

}  // namespace quadrel::md

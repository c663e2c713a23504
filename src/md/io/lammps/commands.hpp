#pragma once

#include "md/io/lammps/script.hpp"

namespace quadrel::md {

inline constexpr std::string_view advice_to_write_data =
    "let LAMMPS build the system and save it with write_data, and read that with read_data";

inline constexpr std::string_view advice_on_changes = "a system stays the same through all its stages";

/// Of each kind: those that add forces, and the others. Each run goes through them all.
inline constexpr std::size_t max_fixes = 1000;

/// For a command that the reader does not carry out. Unless it is only about running or output, it would change the
/// system, and is refused by name; so is a keyword that would.
///
/// Returns the groups that `neigh_modify exclude group` names, for the caller to judge.
std::vector<std::string> require_harmless(LammpsScript& script);

/// Whether a whole command only makes output.
bool is_about_output(std::string_view command);

}  // namespace quadrel::md

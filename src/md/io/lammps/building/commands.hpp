// The commands of a LAMMPS input that make, remove, move and change atoms. Each takes the words after its name, and
// gives the atoms the ids and the places that LAMMPS does on one process. What LAMMPS draws at random is drawn here
// from the command's seed too, but with other numbers.
#pragma once

#include "md/io/lammps/building/system.hpp"
#include "md/io/lammps/command_words.hpp"

namespace quadrel::md {

void create_box(CommandWords words, LammpsSystem& system);
void create_atoms(CommandWords words, LammpsSystem& system);
void delete_atoms(CommandWords words, LammpsSystem& system);
void displace_atoms(CommandWords words, LammpsSystem& system);
void replicate_atoms(CommandWords words, LammpsSystem& system);
void change_box(CommandWords words, LammpsSystem& system);
void set_atoms(CommandWords words, LammpsSystem& system);

}  // namespace quadrel::md

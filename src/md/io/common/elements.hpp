#pragma once

#include <string_view>

namespace quadrel::md {

/// "H" for 1, and so on. Empty for a number that is no element's.
std::string_view element_symbol(int atomic_number);

/// The standard atomic weight, to two decimals; likewise zero.
double element_mass(int atomic_number);

/// In any letter case; deuterium's "D" is hydrogen. Zero if there is no such element.
int element_of_symbol(std::string_view symbol);

/// For files that state no elements. Mass alone misleads once hydrogens are made heavier, and a name alone does for
/// "CA" or "SOD". A mass of zero says nothing. Returns zero if no element fits.
int guess_element(std::string_view atom_name, double mass);

}  // namespace quadrel::md

#include "md/io/common/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

struct Element {
    std::string_view symbol;
    double mass;  ///< the standard atomic weight
};

constexpr std::array<Element, 97> periodic_table{
    {{"", 0},        {"H", 1.01},    {"He", 4},      {"Li", 6.94},   {"Be", 9.01},   {"B", 10.81},   {"C", 12.01},
     {"N", 14.01},   {"O", 16},      {"F", 19},      {"Ne", 20.18},  {"Na", 22.99},  {"Mg", 24.3},   {"Al", 26.98},
     {"Si", 28.09},  {"P", 30.97},   {"S", 32.06},   {"Cl", 35.45},  {"Ar", 39.95},  {"K", 39.1},    {"Ca", 40.08},
     {"Sc", 44.96},  {"Ti", 47.87},  {"V", 50.94},   {"Cr", 52},     {"Mn", 54.94},  {"Fe", 55.84},  {"Co", 58.93},
     {"Ni", 58.69},  {"Cu", 63.55},  {"Zn", 65.41},  {"Ga", 69.72},  {"Ge", 72.64},  {"As", 74.92},  {"Se", 78.96},
     {"Br", 79.9},   {"Kr", 83.8},   {"Rb", 85.47},  {"Sr", 87.62},  {"Y", 88.91},   {"Zr", 91.22},  {"Nb", 92.91},
     {"Mo", 95.94},  {"Tc", 98},     {"Ru", 101.07}, {"Rh", 102.91}, {"Pd", 106.42}, {"Ag", 107.87}, {"Cd", 112.41},
     {"In", 114.82}, {"Sn", 118.71}, {"Sb", 121.76}, {"Te", 127.6},  {"I", 126.9},   {"Xe", 131.29}, {"Cs", 132.91},
     {"Ba", 137.33}, {"La", 138.91}, {"Ce", 140.12}, {"Pr", 140.91}, {"Nd", 144.24}, {"Pm", 145},    {"Sm", 150.36},
     {"Eu", 151.96}, {"Gd", 157.25}, {"Tb", 158.93}, {"Dy", 162.5},  {"Ho", 164.93}, {"Er", 167.26}, {"Tm", 168.93},
     {"Yb", 173.04}, {"Lu", 174.97}, {"Hf", 178.49}, {"Ta", 180.95}, {"W", 183.84},  {"Re", 186.21}, {"Os", 190.23},
     {"Ir", 192.22}, {"Pt", 195.08}, {"Au", 196.97}, {"Hg", 200.59}, {"Tl", 204.38}, {"Pb", 207.2},  {"Bi", 208.98},
     {"Po", 209},    {"At", 210},    {"Rn", 222},    {"Fr", 223},    {"Ra", 226},    {"Ac", 227},    {"Th", 232.04},
     {"Pa", 231.04}, {"U", 238.03},  {"Np", 237},    {"Pu", 244},    {"Am", 243},    {"Cm", 247}}};

constexpr int helium = 2;
constexpr int sodium = 11;

/// Symbols of two letters that do not also start the usual names of other atoms, as CA, CD, HG, NE and OS do.
constexpr std::string_view unmistakable_symbols = "ag al ar au br cl cu fe kr li mg pt se si xe zn";

/// Force fields round atomic weights, or take them from old tables.
constexpr double mass_tolerance = 0.06;

/// A hydrogen made heavier, or a united atom with four of them, gains no more than this.
constexpr double most_mass_gained = 4.1;

int element_of_mass(double mass) {
    const auto gap = [&](const Element& element) { return std::abs(element.mass - mass); };
    const auto* nearest = std::ranges::min_element(periodic_table, {}, gap);
    return gap(*nearest) <= mass_tolerance ? static_cast<int>(nearest - periodic_table.data()) : 0;
}

}  // namespace

std::string_view element_symbol(int atomic_number) {
    const auto index = static_cast<std::size_t>(atomic_number);
    return index < periodic_table.size() ? periodic_table[index].symbol : "";
}

double element_mass(int atomic_number) {
    return element_symbol(atomic_number).empty() ? 0 : periodic_table[atomic_number].mass;
}

int element_of_symbol(std::string_view symbol) {
    std::string spelt = lower_case(symbol);
    if (spelt == "d") return 1;
    if (!spelt.empty()) spelt[0] = static_cast<char>(spelt[0] - 'a' + 'A');
    const auto* found = std::ranges::find(periodic_table, spelt, &Element::symbol);
    return found == periodic_table.end() ? 0 : static_cast<int>(found - periodic_table.data());
}

int guess_element(std::string_view atom_name, double mass) {
    atom_name.remove_prefix(std::min(atom_name.find_first_not_of("0123456789"), atom_name.size()));
    const std::string start = lower_case(atom_name.substr(0, 2));
    const int by_two_letters = start.size() == 2 ? element_of_symbol(start) : 0;
    if (mass == 0 && is_one_of(start, unmistakable_symbols)) return by_two_letters;
    if (by_two_letters > helium && std::abs(mass - element_mass(by_two_letters)) < 1) return by_two_letters;

    // Mass is moved among the light elements, so only from sodium on does a matching mass settle it.
    const int by_mass = element_of_mass(mass);
    if (by_mass >= sodium) return by_mass;

    const int by_name = element_of_symbol(atom_name.substr(0, 1));
    const bool name_fits =
        by_name != 0 && mass < periodic_table[static_cast<std::size_t>(by_name)].mass + most_mass_gained;
    return name_fits ? by_name : by_mass;
}

}  // namespace quadrel::md

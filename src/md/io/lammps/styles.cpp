#include "md/io/lammps/styles.hpp"

#include <fmt/core.h>

#include <array>
#include <span>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

constexpr double kilocalorie = 4.184;  // kJ

constexpr double avogadro = 6.02214076e23;
constexpr double kt_in_md_units = 300 * md_units.boltzmann;

// The Coulomb and Boltzmann constants are LAMMPS's, so that energies match its own. They differ from CODATA's by parts
// in 10^8 under real and metal, and in 10^5 under si.
constexpr double si_coulomb = 8.9876e9;
constexpr double si_boltzmann = 1.3806504e-23;
constexpr double cgs_boltzmann = 1.3806504e-16;

constexpr double joule = avogadro / 1e3;  // kJ/mol
constexpr double erg = joule / 1e7;
constexpr double coulomb_in_e = 1 / 1.602176634e-19;
constexpr double statcoulomb_in_e = coulomb_in_e / 2'997'924'580;

constexpr std::array<LammpsUnits, 4> converted_units{{
    {"real", 0.1, 100, kilocalorie, 332.06371 * kilocalorie * 0.1, 1.01325, 1,
     kt_in_md_units},  // Å, Å/fs, kcal/mol, atm
    {"metal", 0.1, 0.1, electronvolt, 14.399645 * electronvolt * 0.1, 1, 0.001, kt_in_md_units},  // Å, Å/ps, eV, bar
    {"si", 1e9, 1e-3, joule, si_coulomb* joule * 1e9 / (coulomb_in_e * coulomb_in_e), 1e-5, 1e-8, kt_in_md_units,
     1e3 * avogadro, coulomb_in_e},
    {"cgs", 1e7, 1e-5, erg, erg * 1e7 / (statcoulomb_in_e * statcoulomb_in_e), 1e-6, 1e-8, kt_in_md_units, avogadro,
     statcoulomb_in_e},
}};

/// Under "reduced" a temperature is an energy, kT.
constexpr std::array<LammpsUnits, 3> units_as_written{{
    {"lj", 1, 1, 1, 1, 1, 0.005, 1},
    {"si", 1, 1, 1, si_coulomb, 1, 1e-8, 300 * si_boltzmann, 1, 1, si_boltzmann},
    {"cgs", 1, 1, 1, 1, 1, 1e-8, 300 * cgs_boltzmann, 1, 1, cgs_boltzmann},
}};

}  // namespace

std::string_view without_accelerator(std::string_view style) {
    for (const std::string_view suffix : split_words("/gpu /intel /kk /kk/device /kk/host /omp /opt")) {
        if (style.ends_with(suffix)) return style.substr(0, style.size() - suffix.size());
    }
    return style;
}

bool parse_lammps_flag(std::string_view word, const Place& place) {
    const std::string lower = lower_case(word);
    if (!is_one_of(lower, "yes on true 1 no off false 0")) place.fail("expected yes or no, not " + quote(word));
    return is_one_of(lower, "yes on true 1");
}

const Units& run_units_for(std::string_view lammps_units, bool has_spheres) {
    return is_one_of(lower_case(lammps_units), has_spheres ? "lj si cgs" : "lj") ? reduced_units : md_units;
}

LammpsUnits find_lammps_units(std::string_view name, const Units& run_units, const Place& place) {
    const std::string lower = lower_case(name);
    if (!is_one_of(lower, "lj real metal si cgs"))
        place.refuse("units " + quote(name), "it takes lj, real, metal, si or cgs");
    for (const LammpsUnits& units :
         run_units == md_units ? std::span<const LammpsUnits>(converted_units) : units_as_written) {
        if (units.name == lower) return units;
    }
    place.fail(fmt::format(R"(the LAMMPS units are {}, so the run file needs units = "{}", not "{}")", lower,
                           run_units_for(lower).name, run_units.name));
}

bool names_atom_style(std::string_view name) {
    return is_one_of(
        without_accelerator(lower_case(name)),
        "amoeba angle atomic body bond bpm/sphere charge dielectric dipole dpd edpd electron ellipsoid full "
        "hybrid line mdpd molecular oxdna peri rheo smd sph sphere spin tdpd template tri wavepacket");
}

AtomStyle find_atom_style(std::string_view name, const Place& place) {
    const std::string style = lower_case(name);
    if (without_accelerator(style) == "atomic") return AtomStyle::atomic;
    if (without_accelerator(style) == "charge") return AtomStyle::charge;
    if (without_accelerator(style) == "sphere") return AtomStyle::sphere;
    if (is_one_of(without_accelerator(style), "bond angle molecular")) return AtomStyle::molecular;
    if (without_accelerator(style) == "full") return AtomStyle::full;
    place.refuse("the atom style " + quote(name), "it takes atomic, charge, sphere, bond, angle, molecular or full");
}

}  // namespace quadrel::md

#include "md/io/lammps/styles.hpp"

#include <fmt/core.h>

#include <array>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

constexpr double kilocalorie = 4.184;               // kJ
constexpr double electronvolt = 96.48533212331002;  // kJ/mol

// The Coulomb constants are LAMMPS's, so that energies match its own. They differ from CODATA's by parts in 10^8.
constexpr std::array<LammpsUnits, 3> supported_units{{
    {"lj", 1, 1, 1, 1, 1, 0.005},
    {"real", 0.1, 100, kilocalorie, 332.06371 * kilocalorie * 0.1, 1.01325, 1},   // Å, Å/fs, kcal/mol, atm
    {"metal", 0.1, 0.1, electronvolt, 14.399645 * electronvolt * 0.1, 1, 0.001},  // Å, Å/ps, eV, bar
}};

constexpr std::array<PairStyle, 6> supported_pair_styles{{
    {"lj/cut", true, CoulombMethod::none},
    {"lj/cut/coul/cut", true, CoulombMethod::plain},
    {"lj/cut/coul/long", true, CoulombMethod::pme},
    {"lj/charmm/coul/long", true, CoulombMethod::pme, true},
    {"coul/cut", false, CoulombMethod::plain},
    {"coul/long", false, CoulombMethod::pme},
}};

double parse_coefficient(std::string_view word, std::string_view meaning, const Place& place) {
    const std::optional<double> value = parse_real(word);
    if (!value || *value < 0)
        place.fail(fmt::format("{} must be a number, zero or positive, not {}", meaning, quote(word)));
    return *value;
}

Stated<double> parse_cutoff(std::string_view word, const LammpsUnits& units, const Place& place) {
    return {units.length * parse_coefficient(word, "a cutoff", place), place};
}

[[noreturn]] void fail_count(const PairStyle& style, std::string_view wanted, std::size_t found, const Place& place) {
    place.fail(fmt::format("{} takes {} here, but there are {} numbers", style.name, wanted, found));
}

std::string_view describe_cutoffs(std::size_t most) {
    return most == 0 ? "no cutoff" : most == 1 ? "at most one cutoff" : "up to two cutoffs";
}

StatedPair parse_epsilon_and_sigma(std::span<const std::string_view> words, const LammpsUnits& units,
                                   const Place& place) {
    StatedPair pair;
    pair.epsilon = units.energy * parse_coefficient(words[0], "epsilon", place);
    pair.sigma = units.length * parse_coefficient(words[1], "sigma", place);
    return pair;
}

StatedPair parse_charmm_numbers(std::span<const std::string_view> words, const PairStyle& style,
                                const LammpsUnits& units, const Place& place) {
    if (words.size() != 2 && words.size() != 4)
        fail_count(style, "epsilon and sigma, once or twice,", words.size(), place);
    StatedPair pair = parse_epsilon_and_sigma(words, units, place);
    const StatedPair ends = parse_epsilon_and_sigma(words.last(2), units, place);
    pair.sigma_14 = ends.sigma;
    pair.epsilon_14 = ends.epsilon;
    return pair;
}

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

const Units& run_units_for(std::string_view lammps_units) {
    return lower_case(lammps_units) == "lj" ? reduced_units : md_units;
}

LammpsUnits find_lammps_units(std::string_view name, const Units& run_units, const Place& place) {
    for (const LammpsUnits& units : supported_units) {
        if (units.name != lower_case(name)) continue;
        const Units& needed = run_units_for(units.name);
        if (needed == run_units) return units;
        place.fail(fmt::format(R"(the LAMMPS units are {}, so the run file needs units = "{}", not "{}")", units.name,
                               needed.name, run_units.name));
    }
    place.refuse("units " + quote(name), "it takes lj, real or metal");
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

PairStyle find_pair_style(std::string_view name, const Place& place) {
    Words known;
    for (const PairStyle& style : supported_pair_styles) {
        if (style.name == without_accelerator(lower_case(name))) return style;
        known.push_back(style.name);
    }
    place.refuse("the pair style " + quote(name), "it takes " + quote_list(known, "or"));
}

void set_pair_cutoffs(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                      const Place& place, StatedForces& forces) {
    const bool has_coulomb = style.coulomb != CoulombMethod::none;
    const std::size_t switches = style.is_charmm ? 1 : 0;
    const std::size_t most = style.lennard_jones && has_coulomb ? 2 : 1;
    if (words.size() <= switches || words.size() > switches + most) {
        fail_count(style,
                   fmt::format("{}{}", style.is_charmm ? "the start of the switch, and " : "",
                               most == 2 ? "one or two cutoffs" : "one cutoff"),
                   words.size(), place);
    }
    if (style.is_charmm) {
        forces.switch_distance = parse_cutoff(words[0], units, place);
        forces.switch_shape = SwitchShape::charmm;
    }
    forces.cutoff = parse_cutoff(words[switches], units, place);
    forces.coulomb_cutoff = has_coulomb ? Cutoff(parse_cutoff(words.back(), units, place)) : std::nullopt;
}

StatedPair parse_pair_numbers(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                              const Place& place) {
    if (style.is_hybrid) {
        if (words.empty() || without_accelerator(lower_case(words[0])) != style.name)
            place.fail(fmt::format("under this hybrid pair style, {} must follow the types", style.name));
        words = words.subspan(1);
    }
    if (style.is_charmm) return parse_charmm_numbers(words, style, units, place);
    const bool has_coulomb_cutoff = style.coulomb == CoulombMethod::plain;
    const std::size_t coefficients = style.lennard_jones ? 2 : 0;
    const std::size_t cutoffs = (style.lennard_jones ? 1 : 0) + (has_coulomb_cutoff ? 1 : 0);
    if (words.size() < coefficients || words.size() > coefficients + cutoffs) {
        fail_count(style,
                   fmt::format("{}{}", style.lennard_jones ? "epsilon, sigma and " : "", describe_cutoffs(cutoffs)),
                   words.size(), place);
    }
    StatedPair pair = style.lennard_jones ? parse_epsilon_and_sigma(words, units, place) : StatedPair{};
    if (words.size() == coefficients) return pair;

    // A single cutoff serves for both terms.
    if (style.lennard_jones) pair.cutoff = parse_cutoff(words[coefficients], units, place);
    if (has_coulomb_cutoff) pair.coulomb_cutoff = parse_cutoff(words.back(), units, place);
    return pair;
}

}  // namespace quadrel::md

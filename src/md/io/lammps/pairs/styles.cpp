#include "md/io/lammps/pairs/styles.hpp"

#include <fmt/format.h>

#include <array>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

using Kind = PairStyle::Kind;

constexpr auto supported_pair_styles = std::to_array<PairStyle>({
    {"lj/cut", Kind::lennard_jones},
    {"lj/cut/coul/cut", Kind::lennard_jones, CoulombMethod::plain},
    {"lj/cut/coul/long", Kind::lennard_jones, CoulombMethod::pme},
    {"lj/charmm/coul/long", Kind::lennard_jones, CoulombMethod::pme, true},
    {"coul/cut", Kind::nothing, CoulombMethod::plain},
    {"coul/long", Kind::nothing, CoulombMethod::pme},
    {"zero", Kind::nothing},
    {"lj/expand", Kind::formula},
    {"lj/smooth/linear", Kind::formula},
    {"lj96/cut", Kind::formula},
    {"mie/cut", Kind::formula},
    {"nm/cut", Kind::formula},
    {"morse", Kind::formula},
    {"buck", Kind::formula},
    {"buck/coul/cut", Kind::formula, CoulombMethod::plain},
    {"buck/coul/long", Kind::formula, CoulombMethod::pme},
    {"born", Kind::formula},
    {"born/coul/long", Kind::formula, CoulombMethod::pme},
    {"yukawa", Kind::formula},
    {"colloid", Kind::formula},
    {"soft", Kind::formula},
    {"gauss", Kind::formula},
    {"table", Kind::table},
    {"eam", Kind::eam},
    {"eam/alloy", Kind::eam},
    {"eam/fs", Kind::eam},
    {"gran/hooke", Kind::grains},
    {"gran/hooke/history", Kind::grains},
    {"gran/hertz/history", Kind::grains},
});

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

const PairFormula* PairStyle::formula() const {
    return find_pair_formula(kind == Kind::lennard_jones ? "lj/cut" : name.substr(0, name.find("/coul/")));
}

PairStyle find_pair_style(std::string_view name, const Place& place) {
    for (const PairStyle& style : supported_pair_styles) {
        if (style.name == without_accelerator(lower_case(name))) return style;
    }
    place.refuse("the pair style " + quote(name), "the manual's lammps.md lists those that are");
}

void set_pair_cutoffs(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                      const Place& place, StatedForces& forces) {
    const bool has_coulomb = style.coulomb != CoulombMethod::none;
    const std::size_t switches = style.is_charmm ? 1 : 0;
    const std::size_t most = style.kind != Kind::nothing && has_coulomb ? 2 : 1;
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

PairNumbers parse_pair_numbers(std::span<const std::string_view> words, const PairStyle& style,
                               const LammpsUnits& units, const Place& place) {
    if (style.is_charmm) return {parse_charmm_numbers(words, style, units, place)};
    const Words names = style.kind != Kind::nothing ? split_words(style.formula()->coefficients) : Words{};
    const bool has_coulomb_cutoff = style.coulomb == CoulombMethod::plain;
    const std::size_t cutoffs = (names.empty() ? 0 : 1) + (has_coulomb_cutoff ? 1 : 0);
    if (words.size() < names.size() || words.size() > names.size() + cutoffs) {
        fail_count(
            style,
            fmt::format("{}{}{}", fmt::join(names, ", "), names.empty() ? "" : " and ", describe_cutoffs(cutoffs)),
            words.size(), place);
    }
    PairNumbers numbers{style.kind == Kind::lennard_jones ? parse_epsilon_and_sigma(words, units, place)
                                                          : StatedPair{}};
    for (std::size_t k = 0; k < names.size(); ++k) {
        const std::optional<double> value = parse_real(words[k]);
        if (!value) place.fail(fmt::format("{} must be a number, not {}", names[k], quote(words[k])));
        numbers.coefficients.push_back(*value);
    }
    if (words.size() == names.size()) return numbers;

    // A single cutoff serves for both terms.
    if (!names.empty()) numbers.pair.cutoff = parse_cutoff(words[names.size()], units, place);
    if (has_coulomb_cutoff) numbers.pair.coulomb_cutoff = parse_cutoff(words.back(), units, place);
    return numbers;
}

ContactLaw parse_contact_law(std::string_view model, std::span<const std::string_view> words, const LammpsUnits& units,
                             const Units& run_units, const Place& place) {
    ContactLaw law{.is_hertzian = model.starts_with("hertz"),
                   .never_pulls = words.size() == 7 && words[6] == "limit_damping"};
    if (words.size() != (law.never_pulls ? 7 : 6) || !is_one_of(words[5], "0 1"))
        place.fail(
            "a granular style takes Kn, Kt, gamma_n, gamma_t, xmu and a dampflag of 0 or 1, and then perhaps "
            "limit_damping");

    // Hertz's stiffness is a pressure. LAMMPS takes a mass times a damping and a velocity to be in its unit of force.
    const double stiffness = law.is_hertzian ? units.pressure / run_units.pressure : units.force() / units.length;
    const double damping = units.force() / (units.mass * units.velocity * (law.is_hertzian ? units.length : 1));
    law.stiffness = stiffness * parse_coefficient(words[0], "Kn", place);
    law.tangential_stiffness = words[1] == "NULL" ? usual_tangential_share * law.stiffness
                                                  : stiffness * parse_coefficient(words[1], "Kt", place);
    law.damping = damping * parse_coefficient(words[2], "gamma_n", place);
    law.tangential_damping =
        words[3] == "NULL" ? law.damping / 2 : damping * parse_coefficient(words[3], "gamma_t", place);
    law.friction = parse_coefficient(words[4], "xmu", place);
    if (law.stiffness == 0) place.fail("Kn must be above 0");
    if (words[5] == "0") law.tangential_damping = 0;
    if (!model.ends_with("history")) {
        law.tangential_stiffness = 0;
    } else if (law.tangential_stiffness == 0 && law.tangential_damping > 0) {
        place.fail("with a history and tangential damping, Kt must be above 0");
    }
    return law;
}

}  // namespace quadrel::md

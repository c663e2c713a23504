#include "md/io/lammps/pairs.hpp"

#include <fmt/core.h>

#include "md/io/lammps/data_layout.hpp"

namespace quadrel::md {
namespace {

using Arguments = std::span<const std::string_view>;

Mixing parse_mixing(const std::string& word, const Place& place) {
    if (word == "geometric") return Mixing::geometric;
    if (word == "arithmetic") return Mixing::lorentz_berthelot;
    if (word == "sixthpower") return Mixing::sixth_power;
    place.fail("mix must be geometric, arithmetic or sixthpower, not " + quote(word));
}

/// Molecule builders write a hybrid even where it has only one part.
PairStyle find_only_part(Arguments words, const Place& place) {
    if (words.empty()) place.fail("a hybrid pair style needs a style in it");
    PairStyle style = find_pair_style(words[0], place);
    style.is_hybrid = true;
    for (const std::string_view word : words.subspan(1)) {
        if (!parse_real(word))
            place.refuse(fmt::format("a hybrid of the pair styles {} and {}", style.name, quote(word)));
    }
    return style;
}

}  // namespace

PairStyle apply_pair_style(Arguments words, PairStyleChange change, const LammpsUnits& units, const Place& place,
                           StatedForces& forces) {
    const bool is_hybrid = is_one_of(without_accelerator(lower_case(words[0])), "hybrid hybrid/overlay");
    if (is_hybrid) words = words.subspan(1);
    const PairStyle style = is_hybrid ? find_only_part(words, place) : find_pair_style(words[0], place);
    const bool is_same = change == PairStyleChange::same_style && !is_hybrid;  // a hybrid makes its parts anew
    if (is_same) {
        for (auto& [types, pair] : forces.pairs) pair.cutoff = pair.coulomb_cutoff = std::nullopt;
    } else if (change != PairStyleChange::first) {
        forces = {};
        forces.mixing = Mixing::geometric;
    }
    if (style.is_charmm && !is_same) forces.mixing = Mixing::lorentz_berthelot;
    set_pair_cutoffs(words.subspan(1), style, units, place, forces);
    forces.coulomb = {style.coulomb, place};
    return style;
}

void apply_pair_coeff(Arguments words, const PairStyle& style, const LammpsUnits& units, const Place& place,
                      Structure& structure) {
    const StatedPair pair = parse_pair_numbers(words.subspan(2), style, units, place);
    TypeRange rows = parse_atom_types(words[0], structure.species, place);
    TypeRange columns = parse_atom_types(words[1], structure.species, place);

    // LAMMPS puts two single types in order. With a wildcard it sets only the pairs that have i <= j.
    const bool has_wildcard =
        words[0].find('*') != std::string_view::npos || words[1].find('*') != std::string_view::npos;
    if (!has_wildcard && rows.first > columns.first) std::swap(rows, columns);
    if (rows.first >= columns.end) place.fail("pair_coeff sets no pair; give the lower types first");
    for (std::uint32_t i = rows.first; i < rows.end; ++i) {
        for (std::uint32_t j = std::max(i, columns.first); j < columns.end; ++j) structure.forces.pairs[{i, j}] = pair;
    }
}

void apply_pair_modify(Arguments words, const Place& place, StatedForces& forces) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string keyword = lower_case(words[i]);
        if (keyword == "nofdotr") continue;  // another way to the same virial
        if (!is_one_of(keyword, "mix shift tail compute table table/disp tabinner tabinner/disp neigh/trim")) {
            place.refuse("pair_modify " + quote(keyword));
        }
        if (i + 1 == words.size()) place.fail(fmt::format("pair_modify {} needs a value", keyword));
        const std::string value = lower_case(words[++i]);
        if (keyword == "compute" && !parse_lammps_flag(value, place)) place.refuse("pair_modify " + quote(keyword));
        if (keyword == "mix") forces.mixing = parse_mixing(value, place);
        if (keyword == "shift") forces.shift = {parse_lammps_flag(value, place), place};
        if (keyword == "tail") forces.tail_correction = {parse_lammps_flag(value, place), place};
    }
}

std::optional<Stated<double>> parse_kspace_style(Arguments words, const Place& place) {
    const std::string style = lower_case(words[0]);
    if (style == "none") return std::nullopt;
    if (!is_one_of(without_accelerator(style), "pppm pppm/cg ewald")) {
        place.refuse("kspace_style " + quote(style), "it takes pppm or ewald");
    }
    const double accuracy = words.size() > 1 ? std::abs(parse_real(words[1]).value_or(0)) : 0;
    if (accuracy == 0) place.fail(fmt::format("kspace_style {} needs an accuracy, such as 1e-5", style));
    return Stated<double>{accuracy, place};
}

void settle_pairs(const std::optional<PairStyle>& style, const std::optional<Stated<double>>& accuracy,
                  Structure& structure) {
    StatedForces& forces = structure.forces;
    const bool is_long = style && style->coulomb == CoulombMethod::pme;
    if (is_long && !accuracy) forces.coulomb->place.fail(fmt::format("{} needs a kspace_style", style->name));
    if (accuracy && !is_long) accuracy->place.fail("a kspace_style needs a pair style that ends in coul/long");
    forces.tolerance = accuracy;

    if (!style || !style->is_charmm) return;
    for (Stated<bool>* setting : {&forces.shift, &forces.tail_correction}) {
        if (!setting->value) continue;
        setting->value = false;
        structure.notes.push_back(
            setting->place.say(fmt::format("as in LAMMPS, {} takes no shift and no tail correction", style->name)));
    }
}

}  // namespace quadrel::md

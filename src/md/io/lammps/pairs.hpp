#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/styles.hpp"

// The commands of a LAMMPS input that set up pair forces. Each takes the words after the command's name.

namespace quadrel::md {

/// How a pair_style stands to the one before it. To LAMMPS, lj/cut/opt is another style than lj/cut.
enum class PairStyleChange { first, same_style, other_style };

/// As in LAMMPS: another style starts afresh, and the same one again resets only the cutoffs.
PairStyle apply_pair_style(std::span<const std::string_view> words, PairStyleChange change, const LammpsUnits& units,
                           const Place& place, StatedForces& forces);

void apply_pair_coeff(std::span<const std::string_view> words, const PairStyle& style, const LammpsUnits& units,
                      const Place& place, Structure& structure);

void apply_pair_modify(std::span<const std::string_view> words, const Place& place, StatedForces& forces);

/// The accuracy that it asks for; none for the style `none`.
std::optional<Stated<double>> parse_kspace_style(std::span<const std::string_view> words, const Place& place);

/// Checks the last pair style against the last kspace style, and drops the settings that it ignores.
void settle_pairs(const std::optional<PairStyle>& style, const std::optional<Stated<double>>& accuracy,
                  Structure& structure);

}  // namespace quadrel::md

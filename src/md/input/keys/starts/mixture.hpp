// Mixtures and distributions of sizes, for `lattice` and `pack`. What is drawn at random here does not depend on the
// run's seed, so the atoms of a `state`, or of another replica, are the same ones.
#pragma once

#include <cstdint>
#include <vector>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The kinds of atom in a system, and each atom's index into them.
struct Mixture {
    std::vector<Species> species;
    std::vector<std::uint32_t> types;
};

/// From a table such as { A = 800, B = 200 }. The atoms stand in the order of their species.
Mixture mixture_by_counts(const Setting& counts);

/// Likewise from { A = 0.8, B = 0.2 }, with the whole numbers that come nearest.
Mixture mixture_by_fractions(const Setting& fractions, std::size_t atoms);

void shuffle_atoms(Mixture& mixture);

/// Each atom's diameter by its [[type]]; zero where that has none. Those of a polydisperse type have exactly its mean
/// and its standard deviation.
std::vector<double> draw_diameters(const Setting& run_file, const Mixture& mixture);

/// Throws InputError at `needed_at` unless every species has a diameter.
void require_diameters(const Setting& run_file, const Mixture& mixture, const Place& needed_at);

}  // namespace quadrel::md

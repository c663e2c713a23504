#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "md/io/tables/sampled_potential.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

inline constexpr std::size_t max_table_rows = 1'000'000;

/// Reads columns of distance, energy and perhaps force, or one section of a file for LAMMPS's `pair_style table`.
/// docs/pair-tables.md has the formats. Forces that are not minus the slope of the energies are an InputError.
/// Units that the file states are converted into the run's, and `notes` is told.
SampledPotential read_pair_table(const std::filesystem::path& path, const Units& units,
                                 std::vector<std::string>& notes);

}  // namespace quadrel::md

#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "md/io/common/stated_forces.hpp"
#include "md/io/tables/sampled_potential.hpp"
#include "md/io/tables/table_units.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

inline constexpr std::size_t max_table_rows = 1'000'000;

/// Reads columns of distance, energy and perhaps force, or one section of a file for LAMMPS's `pair_style table`.
/// docs/pair-tables.md has the formats. Forces that are not minus the slope of the energies are an InputError.
/// Units that the file states are converted into the run's, and `notes` is told.
SampledPotential read_pair_table(const std::filesystem::path& path, const Units& units,
                                 std::vector<std::string>& notes);

/// The section with this keyword of a file for LAMMPS's `pair_style table`. It is in the `given` units, unless the file
/// states its own. Throws InputError at `named_at` if there is no such section.
SampledPotential read_pair_table_section(const std::filesystem::path& path, const std::string& keyword,
                                         TableUnits given, const Units& units, const Place& named_at);

/// `name` is the table's, for messages.
StatedCurve curve_of_table(const SampledPotential& samples, std::string_view name, const Place& place);

}  // namespace quadrel::md

#pragma once

#include <filesystem>
#include <vector>

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Reads every [[variable]]. `folder` is that of the run file.
std::vector<CollectiveVariable> read_variables(const Setting& run_file, const std::filesystem::path& folder,
                                               const Units& units, const Hydrogens& hydrogens, Structure& structure);

/// The items of a list, or else the one value.
inline std::span<const Setting> one_or_more(const Setting& value) {
    return value.is_array() ? value.items() : std::span(&value, 1);
}

/// The groups of atoms that these selections name.
std::vector<std::vector<std::uint32_t>> read_groups(std::span<const Setting> selections, const Hydrogens& hydrogens,
                                                    Structure& structure);

/// The values of all of the system's variables at these positions, in which the groups must be whole.
std::vector<double> values_at(const System& system, const std::vector<Vec3>& positions);

/// The bins of a profile along the variable of `table`: over its `range`, or else from `from` to `to`, and as many as
/// its `bins`, or else about `width` wide. A dihedral's are 10 degrees wide by default, and go all the way round.
Bins read_bins(const Setting& table, const CollectiveVariable& variable, double from, double to, double width);

}  // namespace quadrel::md

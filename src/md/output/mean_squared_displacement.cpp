#include "md/output/mean_squared_displacement.hpp"

#include <algorithm>
#include <numeric>

namespace quadrel::md {

MeanSquaredDisplacement::MeanSquaredDisplacement(const System& system)
    : atoms_(static_cast<double>(system.size())),
      mass_(std::accumulate(system.masses.begin(), system.masses.end(), 0.0)),
      sizes_(Components(system).sizes(system.types)) {
    if (sizes_.size() == 1) return;
    for (std::size_t component = 0; component < sizes_.size(); ++component) {
        if (sizes_[component] == 0) continue;
        listed_.push_back(component);
        names_.push_back("msd_" + system.force_field.type_names[component]);
    }
}

std::vector<double> MeanSquaredDisplacement::values(const std::vector<Displacements>& sums) const {
    Displacements all;
    for (const Displacements& sum : sums)
        all = {all.squares + sum.squares, all.plain + sum.plain, all.by_mass + sum.by_mass};
    std::vector<double> row{all.squares / atoms_, all.squares_about(all.by_mass / mass_, atoms_) / atoms_};
    for (const std::size_t component : listed_) row.push_back(sums[component].squares / sizes_[component]);
    return row;
}

}  // namespace quadrel::md

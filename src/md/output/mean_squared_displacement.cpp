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
    double mean_square = 0;
    Vec3 mean;
    Vec3 centre;
    for (const Displacements& sum : sums) {
        mean_square += sum.squares / atoms_;
        mean += sum.plain / atoms_;
        centre += sum.by_mass / mass_;
    }
    // The mean of (d - centre)^2, multiplied out. Round-off can take it below zero.
    const double about_centre = std::max(0.0, mean_square - dot(centre, 2 * mean - centre));

    std::vector<double> row{mean_square, about_centre};
    for (const std::size_t component : listed_) row.push_back(sums[component].squares / sizes_[component]);
    return row;
}

}  // namespace quadrel::md

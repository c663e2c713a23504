#pragma once

#include <string>
#include <vector>

#include "md/model/analysis.hpp"

namespace quadrel::md {

/// Turns `Analysis::sum_displacements` into the columns of msd.csv.
class MeanSquaredDisplacement {
public:
    explicit MeanSquaredDisplacement(const System& system);

    /// "msd", "msd_about_centre", and in a mixture one for each type that has atoms.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    /// One value for each of `names`. Only "msd_about_centre" has the centre-of-mass motion taken out.
    [[nodiscard]] std::vector<double> values(const std::vector<Displacements>& sums) const;

private:
    double atoms_;
    double mass_;
    std::vector<double> sizes_;        ///< the number of atoms in each component
    std::vector<std::size_t> listed_;  ///< the components that have a column
    std::vector<std::string> names_{"msd", "msd_about_centre"};
};

}  // namespace quadrel::md

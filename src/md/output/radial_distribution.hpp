#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/analysis.hpp"

namespace quadrel::md {

/// g(r), as the mean over samples of `Analysis::count_pairs`.
///
/// It is the share of all pairs that lie in a shell, over the share of the cell's volume that the shell has. So it is
/// 1 for an ideal gas in a periodic box, however few the atoms. Nothing makes up for the edges along an open axis.
class RadialDistribution {
public:
    /// Over the samples so far.
    struct Sums {
        std::vector<std::uint64_t> counts;  ///< a billion pairs a second would fill one in 500 years

        // By shell, over the samples that had it.
        std::vector<double> samples;
        std::vector<double> inverse_volumes;
    };

    /// `system` needs a cell, and must outlive this. `earlier` may be empty.
    RadialDistribution(const System& system, Shells shells, Sums earlier = {});

    [[nodiscard]] const Sums& sums() const { return sums_; }

    /// Leaves out the shells that reach beyond half of `box`, which a barostat may have shrunk.
    void sample(Analysis& analysis, const Box& box);

    /// The text of rdf.csv.
    [[nodiscard]] std::string to_csv() const;

private:
    /// A pair of components that has pairs of atoms.
    struct Partial {
        std::string name;
        std::size_t index;  ///< as `Components::pair_of`
        double pairs;
    };

    [[nodiscard]] std::vector<Partial> partials() const;

    /// An area in two dimensions.
    [[nodiscard]] double volume_within(std::size_t shell_count) const;

    const System& system_;
    Shells shells_;
    Sums sums_;
};

}  // namespace quadrel::md

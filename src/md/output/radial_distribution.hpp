#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/analysis.hpp"

namespace quadrel::md {

/// The radial distribution function g(r), as the mean over samples of `Analysis::count_pairs`.
///
/// g(r) is the share of all pairs that lie in a shell, over the share of the box's volume that the shell has. So it is
/// 1 for an ideal gas in a periodic box, however few the atoms. Nothing makes up for the edges along an open axis.
class RadialDistribution {
public:
    /// The sums over the samples so far, which a checkpoint keeps.
    struct Sums {
        /// Pairs of atoms, by pair of components and then by shell. A billion pairs a second would take 500 years to
        /// overflow a count.
        std::vector<std::uint64_t> counts;

        // For each shell, the number of samples in which it fitted the box, and the sum of 1 / V over those samples.
        std::vector<double> samples;
        std::vector<double> inverse_volumes;
    };

    /// `system` needs a box with a volume, and must outlive this. `earlier` has the sums from a checkpoint, or is
    /// empty.
    RadialDistribution(const System& system, Shells shells, Sums earlier = {});

    [[nodiscard]] const Sums& sums() const { return sums_; }

    /// Adds the present state as a sample. It leaves out the shells that lie beyond half the width of `box`, which a
    /// barostat may have shrunk.
    void sample(Analysis& analysis, const Box& box);

    /// The text of rdf.csv.
    [[nodiscard]] std::string to_csv() const;

private:
    /// A partial g(r): a pair of components that has at least one pair of atoms.
    struct Partial {
        std::string name;
        std::size_t index;  ///< as `Components::pair_of`
        double pairs;
    };

    [[nodiscard]] std::vector<Partial> partials() const;

    /// The volume of the innermost `shell_count` shells, or their area in two dimensions.
    [[nodiscard]] double volume_within(std::size_t shell_count) const;

    const System& system_;
    Shells shells_;
    Sums sums_;
};

}  // namespace quadrel::md

#pragma once

#include <cstddef>
#include <vector>

namespace quadrel::md {

/// For each row but the last, whether the energy jumps on the way to the next: it changes there, or over two such
/// steps, far faster than in the rows on both sides. A change that is small beside the potential is taken for the
/// noise of rounded digits, unless the energy is zero from there on, as in a truncated potential.
std::vector<bool> find_jumps(const std::vector<double>& distances, const std::vector<double>& energies);

/// A pair potential as the rows of a file give it: at two or more rising distances, evenly spaced or not.
class SampledPotential {
public:
    /// `forces` may be empty. With them, each energy may move by its entry in `roundings` to agree with them better:
    /// the slope between close rows would otherwise be mostly the noise of the digits that were not written.
    /// `jumps` is from `find_jumps`.
    SampledPotential(std::vector<double> distances, std::vector<double> energies, const std::vector<double>& forces,
                     const std::vector<double>& roundings, std::vector<bool> jumps);

    [[nodiscard]] const std::vector<double>& distances() const { return distances_; }

    /// Between the first distance and the last. The curve passes through every energy, with every force that is given,
    /// and its curvature is continuous. It depends on nearby rows only, so that the huge energies of a core do not
    /// ring through the rest, as they would in a cubic spline. A jump stays a jump, and neither side knows of the
    /// other.
    [[nodiscard]] double energy(double r) const;

private:
    /// The slopes of `values`, from the rows between the same two jumps.
    [[nodiscard]] std::vector<double> differentiate(const std::vector<double>& values) const;

    std::vector<double> distances_;
    std::vector<bool> jumps_;

    // These stop at the first of the rows of zeros that end the table, if there are any: there may be a kink.
    std::vector<double> energies_;
    std::vector<double> slopes_;
    std::vector<double> curvatures_;
};

}  // namespace quadrel::md

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace quadrel::md {

/// An embedded-atom potential (Daw and Baskes, Phys. Rev. B 29, 6443), as its files tabulate it:
///
///     U = sum over atoms of F(rho) + sum over pairs of phi(r),
///
/// where an atom's density rho is the sum of its neighbours' contributions. Each function is given at evenly spaced
/// points from zero on. Densities keep the file's own unit.
struct EamPotential {
    using Samples = std::vector<double>;

    /// In `element_of_type`, for a type that takes no part.
    static constexpr std::uint32_t no_element = 0xFFFFFFFF;

    double density_step = 0;
    double distance_step = 0;
    double cutoff = 0;

    std::vector<Samples> embedding;  ///< F, by element
    std::vector<Samples> densities;  ///< what an element a gives to an atom of the element b, at a * elements + b
    std::vector<Samples> pairs;      ///< r phi(r), which is finite at zero; indexed likewise, and symmetric

    std::vector<std::uint32_t> element_of_type;

    [[nodiscard]] std::size_t elements() const { return embedding.size(); }
};

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The parts of a mixture that statistics tell apart: the types if there are few, and otherwise all atoms as one.
class Components {
public:
    static constexpr std::size_t most = 8;

    explicit Components(const System& system)
        : count_(system.force_field.type_count() <= most ? system.force_field.type_count() : 1) {}

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::uint32_t of_type(std::uint32_t type) const { return count_ > 1 ? type : 0; }

    /// How many atoms each has, of the atoms that have these `types`.
    [[nodiscard]] std::vector<double> sizes(const std::vector<std::uint32_t>& types) const {
        std::vector<double> atoms(count_);
        for (const std::uint32_t type : types) ++atoms[of_type(type)];
        return atoms;
    }

    /// Pairs of components are numbered 00, 01, 11, 02, 12, 22 and so on.
    [[nodiscard]] std::size_t pair_count() const { return pair_of(0, count_); }
    static std::size_t pair_of(std::size_t a, std::size_t b) {
        return std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b);
    }

private:
    std::size_t count_;
};

/// Intervals of distance, of equal width, from zero to `range`.
struct Shells {
    double range = 0;  ///< at most half of `Box::narrowest_period`
    std::size_t count = 0;

    bool operator==(const Shells&) const = default;
};

/// Sums over atoms of their displacements d, which run on through periodic faces.
struct Displacements {
    double squares = 0;  ///< of d . d
    Vec3 plain;          ///< of d
    Vec3 by_mass;        ///< of m d

    /// The sum of (d - centre)^2, if these are the sums of so many atoms. Round-off could take it below zero.
    [[nodiscard]] double squares_about(Vec3 centre, double atoms) const {
        return std::max(0.0, squares - dot(centre, 2 * plain - atoms * centre));
    }
};

/// Positions in the box `from`, as a barostat would have taken them to the box `to`. Displacements count from origins
/// that are scaled so, or an atom far from (0, 0, 0) would seem to move whenever the box does.
inline std::vector<Vec3> scaled_with_box(std::vector<Vec3> positions, const Mat3& from, const Mat3& to) {
    if (from == to) return positions;
    const Mat3 to_fractions = reciprocal(from);
    for (Vec3& position : positions) position = combine(to, project(to_fractions, position));
    return positions;
}

/// Statistics of an engine's present state. They never change it, and one state always gives the same bits.
class Analysis {
public:
    Analysis() = default;
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;
    virtual ~Analysis() = default;

    /// How many pairs of atoms have their nearest images in each shell: all the shells of one pair of components, then
    /// those of the next. A pair of atoms counts once.
    virtual std::vector<std::uint64_t> count_pairs(Shells shells) = 0;

    /// Displacements are measured from these unwrapped positions.
    virtual void set_origins(const std::vector<Vec3>& origins) = 0;

    /// For each component. Needs the origins.
    virtual std::vector<Displacements> sum_displacements() = 0;

    enum class Of { positions, displacements };

    /// The sums of exp(i k . r) over the atoms' positions or displacements: for each component at the first wave
    /// vector, then at the next.
    virtual std::vector<std::complex<double>> sum_waves(const std::vector<Vec3>& wave_vectors, Of of) = 0;

    /// The sum of m v (x) v, whose trace is twice the kinetic energy.
    virtual Mat3 kinetic_tensor() = 0;
};

}  // namespace quadrel::md

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md {

// In kJ/mol: only files in md units have non-periodic terms.

/// 100 kT at room temperature. No file means a bond to be so strained, if another image of it is at rest.
inline constexpr double implausible_energy = 250;

/// 1,000 kT, and several times what breaks a real bond. No run stretches a bond so far.
inline constexpr double breaking_energy = 2500;

inline double spring_energy(double stiffness, double stretch) {
    return stiffness / 2 * stretch * stretch;
}

/// Disjoint sets of atoms (union-find), where each atom also knows its laps: the whole box vectors to take off its
/// position so that it lies as it should beside the root of its set.
class LapForest {
public:
    struct Found {
        std::uint32_t root;
        Vec3 laps;
    };

    explicit LapForest(std::size_t atoms);

    [[nodiscard]] Found find(std::uint32_t id) const;

    /// Gives `b` so many more laps than `a`. If they are in one set already, nothing changes, and it returns whether
    /// they agree with that.
    bool join(std::uint32_t a, std::uint32_t b, Vec3 laps);

private:
    std::vector<Found> parents_;
    std::vector<std::uint32_t> sizes_;
};

/// The bonds and constraints that are clearly meant between nearest images, even where a file has their atoms on
/// opposite sides of the box. It refers to the positions, which must outlive it.
class ShortBonds {
public:
    ShortBonds(const Topology& topology, const Box& box, const std::vector<Vec3>& positions);

    /// How many non-periodic ones cross a face.
    [[nodiscard]] std::size_t split_count() const { return split_count_; }

    /// The molecules that they make, each whole. A network that is bonded to its own image cannot be, and has no laps.
    [[nodiscard]] const LapForest& whole_molecules() const { return whole_; }

    /// Whether two atoms are each other's nearest images, once their molecules are whole.
    [[nodiscard]] bool joins_nearest_images(std::uint32_t a, std::uint32_t b) const;

    /// Whether a path of up to three of them keeps two atoms within half the box for all of any run.
    [[nodiscard]] bool keep_close(std::uint32_t a, std::uint32_t b) const;

private:
    /// Springs in series: lengths add, and so do compliances, the inverses of stiffnesses.
    struct Spring {
        double length = 0;
        double initial_scale = 0;

        [[nodiscard]] Spring operator+(Spring other) const {
            return {length + other.length, initial_scale + other.initial_scale};
        }
        [[nodiscard]] double longest() const;
    };

    /// One end of a bond.
    struct End {
        std::uint32_t from;
        std::uint32_t to;
        Spring spring;
    };

    [[nodiscard]] Vec3 laps_between(std::uint32_t a, std::uint32_t b) const;
    [[nodiscard]] bool is_short(const HarmonicBond& bond) const;
    [[nodiscard]] std::span<const End> ends_at(std::uint32_t id) const;
    [[nodiscard]] bool has_path(std::uint32_t from, std::uint32_t to, Spring so_far, int bonds_left) const;
    void find_molecules();

    const std::vector<Vec3>& positions_;
    Images images_;
    double half_box_;
    double reach_;  ///< what counts as within half the box, with room for a barostat to shrink it
    std::size_t split_count_ = 0;
    std::vector<End> ends_;                 ///< sorted by their atoms
    std::vector<std::size_t> starts_;       ///< of each atom's in `ends_`, and the end
    std::vector<std::uint32_t> stand_ins_;  ///< by id: the first parent of a virtual site, and any other atom itself
    std::vector<bool> is_in_network_;
    LapForest whole_;
};

}  // namespace quadrel::md

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace quadrel::md {

/// The table of pairs grows with the square of this.
inline constexpr std::size_t max_types = 2048;

/// Of all splines together. With the table of pairs they stay under 2^24 rows, which a float can count.
inline constexpr std::size_t max_pieces_in_all = std::size_t{1} << 22;

/// Every pair counts. Only for a box with no periodic axis.
inline constexpr double no_cutoff = std::numeric_limits<double>::infinity();

/// U(r) = 4 epsilon ((sigma / r)^12 - attraction (sigma / r)^6) for r < cutoff.
struct LennardJones {
    double sigma = 0;
    double epsilon = 0;
    double cutoff = no_cutoff;
    double attraction = 1;  ///< other than 1 for an entry of a table that no sigma and epsilon give

    [[nodiscard]] bool acts() const { return epsilon != 0 && sigma != 0; }
};

/// A tabulated energy for from <= r < cutoff, in cubic pieces of equal length. The force is its exact derivative.
/// A shift or a switch is already in it. A pair that is closer than `from` has no finite force.
struct PairSpline {
    /// U = c0 + c1 t + c2 t^2 + c3 t^3, as t goes from 0 to 1 across the piece.
    using Piece = std::array<double, 4>;

    /// U and its first two derivatives by r.
    struct Point {
        double energy;
        double slope;
        double curvature;
    };

    double from = 0;
    double cutoff = 0;
    std::vector<Piece> pieces;

    [[nodiscard]] double piece_length() const { return (cutoff - from) / static_cast<double>(pieces.size()); }

    /// For judging the spline; forces come from pair/pair_spline.kernel.h. Outside the range, the nearest piece goes
    /// on.
    [[nodiscard]] Point at(double r) const;
};

enum class CoulombMethod {
    none,
    plain,           ///< q q / r, truncated at the cutoff
    reaction_field,  ///< q q (1 / r + k r^2 - c), zero at the cutoff
    pme,             ///< the Ewald sum with tin-foil boundaries; needs a fully periodic box
};

struct Coulomb {
    CoulombMethod method = CoulombMethod::none;
    double cutoff = no_cutoff;
    double dielectric = 78.3;  ///< of the continuum beyond the cutoff, for a reaction field; may be infinite
    double constant = 1;       ///< energy of two unit charges at unit distance; usually `Units::coulomb`
    double tolerance = 5e-4;   ///< of PME: the relative RMS error of the forces to aim for

    /// The relative permittivity within the cutoff, by which `constant` has been divided already.
    double permittivity = 1;

    /// As in GROMACS, a reaction field also acts on excluded pairs, by q q (k r^2 - c), and on each charge by itself.
    bool reacts_to_all = false;

    /// Whether excluded pairs have a term of their own.
    [[nodiscard]] bool acts_on_exclusions() const {
        return method == CoulombMethod::pme || (method == CoulombMethod::reaction_field && reacts_to_all);
    }
};

inline constexpr double tightest_tolerance = 1e-6;
inline constexpr double loosest_tolerance = 1e-3;

/// How the Lennard-Jones energy is taken to zero. The first two multiply it by a factor that falls from 1 to 0 as x
/// goes from 0 to 1. The others are force switches: they take the force of each power of r to zero, and shift the
/// energy before the switch by a constant. They need one cutoff for all pairs.
enum class SwitchShape {
    quintic,        ///< 1 - 10 x^3 + 15 x^4 - 6 x^5, with x linear in r
    charmm,         ///< 1 - 3 x^2 + 2 x^3, with x linear in r^2: CHARMM's vswitch
    charmm_force,   ///< CHARMM's vfswitch (Steinbach and Brooks, J. Comput. Chem. 15, 667)
    gromacs_force,  ///< adds a cubic polynomial to the force
};

/// As a run file has them, in the order of `SwitchShape`.
inline constexpr std::array switch_shape_names{"potential", "charmm", "force", "gromacs-force"};

inline bool switches_force(SwitchShape shape) {
    return shape == SwitchShape::charmm_force || shape == SwitchShape::gromacs_force;
}

/// Whose formula a tail correction has.
enum class TailKind {
    textbook,  ///< of both powers of r, over all pairs of atoms
    gromacs,   ///< of r^-6 alone, with the mean coefficient of the pairs that are not excluded, and with the shift
};

struct ForceField {
    std::vector<std::string> type_names;
    std::vector<LennardJones> pairs;  ///< types x types, symmetric

    /// By the two types, the lower first. A spline takes the place of that pair's Lennard-Jones force.
    std::map<std::pair<std::size_t, std::size_t>, PairSpline> splines;

    /// From here to each pair's cutoff, a switch takes the Lennard-Jones energy to zero. Excludes `shift`.
    std::optional<double> switch_distance;
    SwitchShape switch_shape = SwitchShape::quintic;
    bool shift = false;            ///< subtract the Lennard-Jones energy at the cutoff
    bool tail_correction = false;  ///< needs a fully periodic box, and no splines
    TailKind tail_kind = TailKind::textbook;
    Coulomb coulomb;
    double plugin_range = 0;  ///< the longest `PluginForce::pair_range`, which `System::add_plugin` keeps

    [[nodiscard]] std::size_t type_count() const { return type_names.size(); }
    [[nodiscard]] const LennardJones& pair(std::size_t a, std::size_t b) const { return pairs[a * type_count() + b]; }
    void set_pair(std::size_t a, std::size_t b, const LennardJones& value);

    /// Null if the pair has none.
    [[nodiscard]] const PairSpline* spline(std::size_t a, std::size_t b) const;

    /// Turns the pair's Lennard-Jones force off.
    void set_spline(std::size_t a, std::size_t b, PairSpline value);

    /// The longest cutoff of Lennard-Jones, Coulomb and the splines; zero if none acts.
    [[nodiscard]] double own_range() const;

    /// That, or the plugins' if it is longer. At most half of `Box::narrowest_period`.
    [[nodiscard]] double range() const { return std::max(own_range(), plugin_range); }
};

}  // namespace quadrel::md

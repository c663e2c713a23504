// Collective variables, and the biases that act on them. Angles are in radians here, and in degrees for the user.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/axes.hpp"
#include "md/model/dynamics.hpp"

namespace quadrel::md {

inline constexpr std::size_t max_variables = 32;
inline constexpr std::size_t max_biases = 32;

enum class VariableKind { distance, angle, dihedral, rmsd, gyration };

/// Equal intervals from `from` to `to`.
struct Bins {
    double from = 0;
    double to = 0;
    std::size_t count = 0;

    [[nodiscard]] double width() const { return (to - from) / static_cast<double>(count); }
    [[nodiscard]] double middle(std::size_t bin) const { return from + (static_cast<double>(bin) + 0.5) * width(); }
};

/// A function of the positions of some groups of atoms.
///
/// A group is measured by its unwrapped positions, so it must be whole in the state that an engine is given. From one
/// group's centre of mass to the next, the nearest image counts.
struct CollectiveVariable {
    std::string name;
    VariableKind kind = VariableKind::distance;

    /// Ids. A distance has two groups, an angle three, a dihedral four, and the others one.
    std::vector<std::vector<std::uint32_t>> groups{};

    Axes axes = all_axes;           ///< that a distance counts; along a single one it has a sign
    std::vector<Vec3> reference{};  ///< what an RMSD compares its group with
    Bins bins{};                    ///< of a free-energy profile; `count` is zero if there is none along this variable

    [[nodiscard]] bool is_periodic() const { return kind == VariableKind::dihedral; }

    /// What one of the user's units is here.
    [[nodiscard]] double unit() const {
        return kind == VariableKind::angle || kind == VariableKind::dihedral ? std::numbers::pi / 180 : 1;
    }
};

/// U = stiffness / 2 max(0, |d| - flat_bottom)^2, where d is the variable less the centre: for a dihedral, the short
/// way round.
struct HarmonicBias {
    enum class Purpose {
        fixed,
        pulling,    ///< its centre moves, and the work that this does is summed
        window,     ///< one of umbrella sampling; its centre moves only to ease the system into the window
        restraint,  ///< its stiffness follows an alchemical coupling
    };

    struct InState {
        double stiffness;
        double centre;
    };

    std::size_t variable = 0;
    double stiffness = 0;
    double flat_bottom = 0;

    /// It stays at `from` up to `first_step`, and is at `to` from `moving_steps` later on.
    Ramp centre{};
    std::int64_t first_step = 0;
    std::int64_t moving_steps = 0;

    Purpose purpose = Purpose::fixed;
    std::vector<InState> states{};  ///< of a window or a restraint: what each replica has, once its centre is at rest
};

/// Well-tempered metadynamics (Barducci, Bussi and Parrinello, Phys. Rev. Lett. 100, 020603). Its bias is a sum of
/// Gaussian hills, which is kept on a grid.
struct Metadynamics {
    struct Dimension {
        std::size_t variable;
        double width;  ///< the standard deviation of a hill
        Bins grid;     ///< the intervals between the grid's points
    };

    std::vector<Dimension> dimensions;  ///< one or two
    double height = 0;                  ///< of a hill where there is no bias yet
    double bias_factor = 0;             ///< the variables end up as if their temperature were so many times higher
    double kt = 0;
    std::int64_t hill_every = 0;  ///< in steps
};

struct Variables {
    std::vector<CollectiveVariable> list;
    std::vector<HarmonicBias> biases;
    std::optional<Metadynamics> metadynamics;
    std::int64_t sample_every = 0;  ///< in steps

    [[nodiscard]] bool have_bias() const { return !biases.empty() || metadynamics; }

    [[nodiscard]] bool have(HarmonicBias::Purpose purpose) const {
        return std::ranges::count(biases, purpose, &HarmonicBias::purpose) > 0;
    }

    /// Whether a bias changes with time, and so does work on the atoms.
    [[nodiscard]] bool are_driven() const {
        return metadynamics || std::ranges::any_of(biases, &Ramp::changes, &HarmonicBias::centre);
    }
};

/// The name under which an engine gives the observations of the variables. Each has their values in order, and then
/// the numbers that physics/variables/variables.kernel.h lists.
inline constexpr const char* variables_observer = "variables";

/// An engine keeps so many samples of the variables, so its caller must fetch them before there are more.
inline constexpr std::int64_t samples_kept = 256;

}  // namespace quadrel::md

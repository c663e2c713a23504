#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "md/model/axes.hpp"

namespace quadrel::md {

enum class Integrator {
    verlet,    ///< velocity Verlet; BAOAB under a thermostat
    euler,     ///< explicit Euler, for comparison; takes no thermostat
    brownian,  ///< overdamped, with the temperature and the friction of a Langevin thermostat
};

/// As a run file has them, in the order of `Integrator`.
inline constexpr std::array integrator_names{"verlet", "euler", "brownian"};

/// A temperature, a pressure or a stiffness that changes linearly over a stage, and then stays at `to`.
struct Ramp {
    // NOLINTNEXTLINE(google-explicit-constructor): a plain number is a ramp that stays where it is
    constexpr Ramp(double value = 0) : from(value), to(value) {}
    constexpr Ramp(double first, double last) : from(first), to(last) {}

    [[nodiscard]] bool changes() const { return from != to; }
    [[nodiscard]] double highest() const { return std::max(from, to); }
    bool operator==(const Ramp&) const = default;

    double from;
    double to;
};

struct Langevin {
    Ramp temperature;
    double friction = 0;  ///< per unit of time
};

/// Stochastic velocity rescaling (v-rescale in GROMACS).
struct Rescaling {
    Ramp temperature;
    double time = 0;         ///< in which the kinetic energy relaxes
    std::int64_t every = 0;  ///< steps; 0 until `Schedule` has chosen it
    Axes axes = all_axes;    ///< the components that it measures and scales
};

/// Which of the box's axes a barostat scales by the same factor.
enum class Coupling {
    isotropic,       ///< all
    semi_isotropic,  ///< x and y, and z apart from them
    anisotropic,     ///< none
};

/// As a run file has them, in the order of `Coupling`.
inline constexpr std::array coupling_names{"isotropic", "semi-isotropic", "anisotropic"};

inline const char* name_of(Coupling coupling) {
    return coupling_names.at(static_cast<std::size_t>(coupling));
}

inline constexpr std::int64_t usual_steps_between_trials = 100;

inline constexpr std::int64_t usual_steps_between_core_growths = 10;

/// The Monte Carlo barostat, or that of hard cores.
struct Barostat {
    Ramp pressure{};  ///< in the reported unit
    Ramp temperature{};
    Coupling coupling = Coupling::isotropic;
    std::int64_t every = 0;  ///< steps; in a stage as it was read, 0 stands for the default
    Axes axes = all_axes;    ///< those along which the box may change
    Ramp surface_tension{};  ///< of the xy plane, for all its surfaces together; a pressure times a length

    /// A trial that shrinks the box would nearly always make hard cores overlap. So theirs is no updater of the engine,
    /// but md/protocol/core_barostat.hpp.
    bool grows_cores = false;
};

/// What updaters do between steps. With an interval of n, those of the velocities act on reaching the steps
/// `first_step` + n, + 2 n and so on, in the order of the members here. The barostat acts on leaving the steps
/// `first_step`, + n and so on.
struct Updates {
    std::int64_t first_step = 0;
    std::int64_t remove_com_every = 0;  ///< steps between removals of the centre-of-mass motion; 0: never
    std::optional<Rescaling> rescaling{};
    std::optional<Barostat> barostat{};
};

/// The most `Topology::restraint_sets` that a system may have.
inline constexpr std::size_t max_restraint_sets = 32;

/// How steps are taken. It is sent to other ranks as plain bytes, and so holds nothing that allocates.
struct Dynamics {
    double dt = 0;
    Integrator integrator = Integrator::verlet;
    std::optional<Langevin> thermostat{};
    std::uint64_t seed = 0;  ///< the noise is a function of the seed, the step and the atom's id
    Updates updates{};

    /// By the index of a restraint set, its stiffness. One that is left out has that of its RestraintSet.
    std::array<std::optional<Ramp>, max_restraint_sets> stiffnesses{};

    /// The bit of `System::thermostat_groups` that the atoms of either kind of thermostat have; 0 if it acts on all.
    std::uint32_t thermostat_group = 0;

    /// Every Ramp runs over so many steps, from `updates.first_step` on.
    std::int64_t ramp_steps = 0;

    double start_time = 0;  ///< the run's time at `updates.first_step`

    [[nodiscard]] double time_at(std::int64_t step) const {
        return std::fma(static_cast<double>(step - updates.first_step), dt, start_time);
    }

    /// Whether a thermostat leaves out some atoms or some axes.
    [[nodiscard]] bool has_partial_thermostat() const {
        return thermostat_group != 0 || (updates.rescaling && updates.rescaling->axes != all_axes);
    }

    /// The time step of the kicks and the drifts. A Brownian step is a BAOAB step of length h in which the bath draws
    /// the velocities anew (Leimkuhler and Matthews, Appl. Math. Res. Express 2013, 34). A force F then moves an atom
    /// by h^2 F / 2 m, which must equal dt F / (m friction).
    [[nodiscard]] double inertial_dt() const {
        return integrator == Integrator::brownian ? std::sqrt(2 * dt / thermostat->friction) : dt;
    }
};

}  // namespace quadrel::md

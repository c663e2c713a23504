#pragma once

#include <cstdint>
#include <optional>

namespace quadrel::md {

enum class Integrator {
    verlet,  ///< velocity Verlet; BAOAB under a thermostat
    euler,   ///< explicit Euler, for comparison; takes no thermostat
};

struct Langevin {
    double temperature = 0;
    double friction = 0;  ///< per unit of time
};

/// Stochastic velocity rescaling (v-rescale in GROMACS).
struct Rescaling {
    double temperature = 0;
    double time = 0;         ///< in which the kinetic energy relaxes
    std::int64_t every = 0;  ///< steps; 0 until `Schedule` has chosen it
};

/// The Monte Carlo barostat.
struct Barostat {
    double pressure = 0;  ///< in the reported unit
    double temperature = 0;
    bool semi_isotropic = false;  ///< z apart from x and y
    std::int64_t every = 0;       ///< steps; in a stage as it was read, 0 stands for the default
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

/// How steps are taken.
struct Dynamics {
    double dt = 0;
    Integrator integrator = Integrator::verlet;
    std::optional<Langevin> thermostat;
    std::uint64_t seed = 0;  ///< the noise is a function of the seed, the step and the atom's id
    Updates updates{};
};

}  // namespace quadrel::md

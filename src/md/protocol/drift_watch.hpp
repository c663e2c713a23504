#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "md/protocol/cutoff_energy.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// The energies at one step, with what is needed to tell a drift from the changes that a sound run has.
struct EnergyReading {
    std::int64_t step = 0;
    double total = 0;
    double kinetic = 0;

    /// dt^2 / 8 times the sum of f^2 / m. Verlet's method conserves the total less this for a harmonic vibration, so
    /// the total ripples by as much. An engine may give zero if there are no molecules, and so no fast vibrations.
    double ripple = 0;

    double round_off = 0;  ///< a bound on that of `total`
    CutoffEnergy at_cutoff;
};

/// The reading that a stage's later ones are compared with.
struct EnergyBaseline {
    std::size_t stage = 0;  ///< its number, from 1
    EnergyReading reading;
    bool has_warned = false;
};

/// Warns if the total energy drifts in a stage that should conserve it. It takes readings of its own, so it does not
/// depend on the rows of thermo.csv: at intervals that grow with the age of the stage, and at its end.
class DriftWatch {
public:
    /// It adds to `baselines`, which may have some from earlier legs of the run. The arguments must outlive this.
    DriftWatch(const std::vector<Stage>& stages, Stepper& stepper, std::vector<EnergyBaseline>& baselines, Log log);

    /// The first step after the present one that it has to see; `never` if there is none.
    [[nodiscard]] std::int64_t next_step() const { return next_step_; }

    /// Call this before any steps, and then after steps, which must not have passed `next_step`. It does not change the
    /// trajectory, or any row.
    void look();

private:
    /// A stage that should conserve energy.
    struct Watched {
        std::size_t number;
        double dt;
        std::int64_t baseline_step;
        std::int64_t last_step;
        bool may_lose_energy;  ///< to the removal of the motion of the centre of mass
    };

    [[nodiscard]] EnergyReading read(const Watched& stage);
    [[nodiscard]] CutoffEnergy read_cutoff_energy();
    void compare(const Watched& stage, EnergyBaseline& baseline);
    [[nodiscard]] std::int64_t step_of_next_reading() const;

    Stepper& stepper_;
    std::vector<EnergyBaseline>& baselines_;
    Log log_;
    std::vector<Watched> stages_;
    std::int64_t next_step_ = 0;
};

}  // namespace quadrel::md

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "md/protocol/cutoff_energy.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// The energies at one step, with what is needed to tell energy drift from the changes that a sound run has.
struct EnergyReading {
    std::int64_t step = 0;
    double total = 0;
    double kinetic = 0;

    /// dt^2 / 8 times the sum of f^2 / m. For a harmonic vibration, Verlet's method conserves `total` less this term,
    /// so `total` ripples by as much. An engine may give zero if there are no molecules, and so no fast vibrations.
    double ripple = 0;

    double round_off = 0;  ///< a bound on the round-off in `total`
    CutoffEnergy at_cutoff;
};

/// The reading that a stage's later readings are compared with. `History` carries it from one leg to the next.
struct EnergyBaseline {
    std::size_t stage = 0;  ///< the stage's number in the run file, from 1
    EnergyReading reading;
    bool has_warned = false;
};

/// Warns if the total energy drifts in an NVE stage, which usually means that the time step is too long. It takes
/// energy readings of its own, so it does not depend on the rows of thermo.csv: at intervals that grow with the age of
/// the stage, and at the stage's end.
class DriftWatch {
public:
    /// The watch adds to `baselines`, which may already hold those of earlier legs of the run. The arguments must
    /// outlive the watch.
    DriftWatch(const std::vector<Stage>& stages, Stepper& stepper, std::vector<EnergyBaseline>& baselines, Log log);

    /// The first step after the present one at which `look` must be called; `never` if there is none.
    [[nodiscard]] std::int64_t next_step() const { return next_step_; }

    /// Takes a reading if one is due. Call this once before any steps, and then after each series of steps, which must
    /// not have passed `next_step`. It changes neither the trajectory nor any row of output.
    void look();

private:
    /// A stage that should conserve energy.
    struct Watched {
        std::size_t number;
        double dt;
        std::int64_t baseline_step;
        std::int64_t last_step;
        bool may_lose_energy;  ///< because the stage removes centre-of-mass motion
    };

    [[nodiscard]] EnergyReading read(const Watched& stage);
    [[nodiscard]] CutoffEnergy read_cutoff_energy();
    void compare(const Watched& stage, EnergyBaseline& baseline);
    [[nodiscard]] std::int64_t step_of_next_reading() const;

    Stepper& stepper_;
    std::vector<EnergyBaseline>& baselines_;
    Log log_;
    std::vector<Watched> stages_;
    std::optional<CutoffSample> cutoff_sample_;  ///< if a stage is watched and the energy jumps at the cutoff
    std::int64_t next_step_ = 0;
    std::int64_t planned_last_step_ = stepper_.schedule().last_step();  ///< a compression may end sooner
};

}  // namespace quadrel::md

#pragma once

#include <array>
#include <cstdint>

#include "md/input/run_spec.hpp"
#include "md/protocol/energy_terms.hpp"
#include "md/protocol/log.hpp"
#include "md/protocol/schedule.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

/// The steps between two trial moves of the volume, limited by `ScheduledStage::fitted`. Zero if the stage has no
/// barostat.
std::int64_t barostat_interval(const ScheduledStage& scheduled);

/// A trial move would make the box narrower than twice the cutoff. The engine is sound after this error and its box is
/// unchanged, so the run can still save its state.
class BoxTooNarrow : public RunError {
public:
    using RunError::RunError;
};

/// The barostat's tuned move sizes and its counts, which a checkpoint keeps. Each array has one element for each kind
/// of move: along all axes, in the xy plane, and along z.
struct BarostatState {
    std::array<double, 3> reaches{};  ///< the largest change in ln V that a trial may propose
    std::array<std::int64_t, 3> trials{};
    std::int64_t accepted = 0;
};

/// The Monte Carlo barostat for NPT stages: it samples the volume at constant pressure by Metropolis moves in ln V. The
/// stepper calls it between steps. It uses only the `Engine` interface, so it is the same on every device.
///
/// The work of a move is the integral of the virial along the move, by the trapezoid rule, and not a difference of
/// energies. Such a difference would carry the round-off of two large sums, and a jump for each pair that crosses a
/// plain cutoff, which no force and no reported pressure knows of.
class MonteCarloBarostat {
public:
    /// `system` must outlive this.
    MonteCarloBarostat(const System& system, Log log);

    /// Makes one trial, as the barostat of `stage` says. Throws BoxTooNarrow if the box would no longer hold the
    /// cutoff.
    void try_move(Engine& engine, const EnergyTerms& terms, const Stage& stage);

    [[nodiscard]] std::int64_t trials() const { return state_.trials[0] + state_.trials[1] + state_.trials[2]; }
    [[nodiscard]] std::int64_t accepted() const { return state_.accepted; }

    [[nodiscard]] const BarostatState& state() const { return state_; }
    void restore(const BarostatState& state) { state_ = state; }

private:
    enum Mode { all_axes, plane, height };

    void tune(Mode mode, bool was_accepted);
    void check_room(const Box& box, Vec3 factors, std::int64_t step);

    const System& system_;
    Log log_;
    double particles_;  ///< N: the atoms that have a mass, with each constraint group counted once
    double range_;      ///< the longest cutoff of the force field
    BarostatState state_;
    bool has_warned_ = false;
};

}  // namespace quadrel::md

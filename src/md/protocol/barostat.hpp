#pragma once

#include <array>
#include <cstdint>

#include "md/input/run_spec.hpp"
#include "md/protocol/energy_terms.hpp"
#include "md/protocol/log.hpp"
#include "md/protocol/schedule.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

/// The steps between two trials, fitted to the period. Zero if it has no barostat.
std::int64_t barostat_interval(const ScheduledStage& scheduled);

/// The engine is sound after this error, and its box is as it was.
class BoxTooNarrow : public RunError {
public:
    using RunError::RunError;
};

/// What a barostat has learnt, by its way to change the volume: along all axes, in the xy plane, along z.
struct BarostatState {
    std::array<double, 3> reaches{};  ///< the largest changes in ln V
    std::array<std::int64_t, 3> trials{};
    std::int64_t accepted = 0;
};

/// Samples the volume at constant pressure, by Metropolis moves in its logarithm.
///
/// The work of a move is the integral of the virial along it, by the trapezoid rule, and not a difference of energies.
/// Such a difference would carry the round-off of two large sums, and a jump for each pair that crosses a plain cutoff,
/// which no force and no reported pressure knows of.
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
    double particles_;  ///< that a stretch moves
    double range_;      ///< of the forces
    BarostatState state_;
    bool has_warned_ = false;
};

}  // namespace quadrel::md

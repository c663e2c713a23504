// The host's side of the barostat: the parameters that barostat.kernel.h takes, its saved state, and its error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/snapshot.hpp"
#include "md/physics/integrate/barostat.kernel.h"
#include "md/physics/integrate/integrator.hpp"

namespace quadrel::md {

/// The groups of axes that the barostat scales, each by one factor.
std::vector<Axes> coupled_axes(const Barostat& barostat);

/// The parameters that depend on the system alone, with no trials. `with_dynamics` fills in the rest.
kernels::BarostatParams barostat_at_rest(const System& system);
kernels::BarostatParams with_dynamics(kernels::BarostatParams params, const Dynamics& dynamics, const Units& units);

// The names of the members of BarostatTuning among the ModuleStates.
inline constexpr const char* moves_name = "barostat/largest_moves";
inline constexpr const char* trials_name = "barostat/trials";
inline constexpr const char* accepted_name = "barostat/accepted";
inline constexpr const char* earliest_trial_name = "barostat/earliest_step";

/// The tuning that `save_tuning` has put in `states`, or else the one that a run starts with.
kernels::BarostatTuning saved_tuning(const kernels::BarostatParams& params, const ModuleStates& states);
void save_tuning(const kernels::BarostatTuning& tuning, ModuleStates& states);

/// Whether the barostat's arrays in `states` are absent, or such as `save_tuning` could have left.
bool has_sound_tuning(const ModuleStates& states);

/// A trial would make the box narrower than twice the cutoff. The engine is sound after this error and its box is
/// unchanged, so the run can still save its state.
class BoxTooNarrow : public StateError {
public:
    BoxTooNarrow(std::int64_t step, const Box& box, double cutoff);

    /// For hard cores. `range` is the larger of the widest core and the cutoff.
    BoxTooNarrow(std::string_view cause, std::int64_t step, const Box& box, double range);
};

/// The box has swollen until the engine met one of its limits, which `limit` describes.
class BoxTooWide : public RunError {
public:
    BoxTooWide(std::int64_t step, const Box& box, std::string_view limit);
};

/// The end of a message about a narrow box: its widths, the cutoff and the cure.
std::string describe_narrow_box(std::int64_t step, const Box& box, double cutoff);

}  // namespace quadrel::md

// The host's side of the integrator: the parameters that integrator.kernel.h takes, and the errors of a failed step.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "md/model/dynamics.hpp"
#include "md/model/system.hpp"
#include "md/physics/integrate/integrator.kernel.h"
#include "quadrel/error.hpp"

namespace quadrel::md {

/// The integrator parameters that depend on the system alone, for an engine that has taken no step yet. `with_dynamics`
/// fills in the rest.
kernels::IntegratorParams integrator_at_rest(const System& system);

/// A copy of `integrator` with the time step, seed, scheme and Langevin bath of `dynamics`.
kernels::IntegratorParams with_dynamics(kernels::IntegratorParams integrator, const Dynamics& dynamics,
                                        const Units& units, bool has_collisions);

/// The state allows no further step. Under domain decomposition, all ranks throw this together.
class StateError : public RunError {
public:
    using RunError::RunError;
};

/// The run has blown up: a force or a move is not finite, a move is too long, or constraints cannot be met.
class BlowUp : public StateError {
public:
    /// `guess` ends the message with the likely causes. A caller that finds the real cause, as run/runner.cpp does,
    /// uses `symptom`, which is the message without the guess.
    BlowUp(const std::string& what_happened, const std::string& guess, std::int64_t at, std::vector<std::uint32_t> ids)
        : StateError(what_happened + guess), symptom(what_happened), step(at), atoms(std::move(ids)) {}

    std::string symptom;
    std::int64_t step;                 ///< the step whose positions gave the forces at fault
    std::vector<std::uint32_t> atoms;  ///< the ids of the atoms at fault
};

/// Throws the BlowUp for an atom whose step from `step` failed `kernels::is_sound`.
[[noreturn]] void report_blow_up(std::int64_t step, std::uint32_t id, double longest_jump);

/// Throws the StateError for collisions that go on without end in the step from `step`.
[[noreturn]] void report_jam(std::int64_t step, std::uint32_t id);

/// Throws the BlowUp for a grain that has more contacts than its history has room for.
[[noreturn]] void report_crowded_grain(std::int64_t step, std::uint32_t id, std::size_t capacity);

/// Throws the BlowUp for an atom whose force or energy at `step` is not finite.
[[noreturn]] void report_infinite_force(std::int64_t step, std::uint32_t id);

}  // namespace quadrel::md
